import { setImmediate } from "node:timers/promises";
import type { TraceFile } from "../../../analysis/trace-file";
import { listCachedTraceKeys } from "../../../readings/reading-cache";
import type { TraceIndex } from "../../../traces/index/trace-index";
import type { LensManager } from "../lenses/lens-manager";
import type { Scores } from "./scores";

/** Scores a file's traces from the readings that are in the cache, in the background. It downloads nothing. */
export class CachedScores {
  /** Set only once there is something to score, so that a list with nothing in the cache says nothing of it. */
  isRunning = false;
  private latest?: { readonly key: string; readonly life: AbortController };

  constructor(
    private readonly file: TraceFile,
    private readonly scores: Scores,
  ) {}

  /** It starts again when the lens has changed, a job has read traces, or the file has grown. */
  catchUp(lens: LensManager): void {
    const key = `${this.scores.recalls} ${this.file.index.length}`;
    if (this.latest?.key === key) return;
    this.cancel();
    const { life } = (this.latest = { key, life: new AbortController() });
    // A lens that does not open, or a file that has changed, is reported by whoever asks for a trace.
    this.file
      .borrow((index) => this.fill(index, lens, AbortSignal.any([life.signal, lens.signal])))
      .catch(() => undefined);
  }

  cancel(): void {
    this.latest?.life.abort();
  }

  private async fill(index: TraceIndex, lens: LensManager, signal: AbortSignal): Promise<void> {
    // A dump has no cached readings, but the lens brings the scores that it has given.
    const mayHaveScores = async () => lens.readsDump || findAmong(index, await listCachedTraceKeys()).length > 0;
    if (!lens.isInUse && !((await mayHaveScores()) && (await lens.isDownloaded()))) return;
    signal.throwIfAborted();
    const { analyser } = await lens.open();
    const cached = findAmong(index, await analyser.cache.listTraceKeys());
    const unscored = cached.filter((number) => !this.scores.has(index.getKey(number)));
    if (unscored.length === 0 || signal.aborted) return;
    this.isRunning = true;
    try {
      for (const number of unscored) {
        const analysis = await analyser.analyse(index.trace(number).turns, { priority: "batch", signal });
        signal.throwIfAborted();
        this.scores.add(index.getKey(number), analysis.scores);
        await setImmediate();
      }
    } finally {
      this.isRunning = false;
      this.scores.endBatch();
    }
  }
}

function findAmong(index: TraceIndex, keys: ReadonlySet<number>): number[] {
  const numbers: number[] = [];
  for (let number = 0; number < index.length && keys.size > 0; number++)
    if (keys.has(index.getKey(number))) numbers.push(number);
  return numbers;
}
