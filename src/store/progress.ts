export interface Progress {
  readonly title: string;
  readonly done: number;
  readonly total: number;
  readonly secondsLeft?: number;
  /** Where the work is to read traces through a lens, the precision of those readings. */
  readonly precision?: string;
}

/** Such as "Judging 500 traces: 12 %, about 4 min left". */
export function describeProgress({ title, done, total, secondsLeft }: Progress): string {
  const left = secondsLeft === undefined ? "" : `, about ${formatDuration(secondsLeft)} left`;
  return `${title}: ${Math.floor((100 * done) / total)} %${left}`;
}

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 90 * 60 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** The cancellation signal and the progress callback that all long work takes. */
export interface TaskContext {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}
