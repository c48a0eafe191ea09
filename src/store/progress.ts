export interface Progress {
  readonly title: string;
  readonly done: number;
  readonly total: number;
  readonly secondsLeft?: number;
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

/** What every piece of long work takes: a way to be stopped, and somewhere to say how far it is. */
export interface TaskContext {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}
