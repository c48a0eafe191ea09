import type { TraceAnalysis } from "../../../analysis/trace-analysis";
import type { Score } from "../../../protocol/files";
import { keyOfTurns } from "../../../traces/index/entries";
import type { Turn } from "../../../traces/trace";
import { getScores } from "../lenses/summaries";

/** The scores that have come in under the present lens. They are kept by text, and so follow a trace when its file is edited. */
export class Scores {
  /** Grows with every change. */
  version = 0;
  private readonly byKey = new Map<number, Record<string, Score | null>>();

  constructor(private readonly onChange: () => void) {}

  get isEmpty(): boolean {
    return this.byKey.size === 0;
  }

  add(turns: readonly Turn[], analysis: TraceAnalysis): void {
    this.byKey.set(keyOfTurns(turns), getScores(analysis));
    this.announce();
  }

  clear(): void {
    this.byKey.clear();
    this.announce();
  }

  has(key: number): boolean {
    return this.byKey.has(key);
  }

  /** Undefined where the trace has not been read, and null where it has no token to score. */
  of(key: number, probe: string | undefined): Score | null | undefined {
    return probe === undefined ? undefined : this.byKey.get(key)?.[probe];
  }

  private announce(): void {
    this.version++;
    this.onChange();
  }
}
