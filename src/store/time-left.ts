import type { Progress } from "./progress";

/** Estimates the time left from the items that took work. Those recalled from a journal take none. */
export class TimeLeft {
  private done = 0;
  private worked = 0;
  /** When the first results had come. They come at once, and after the model has loaded, so they are not timed. */
  private since = 0;
  private consumed = 0;
  private consumerMs = 0;

  constructor(
    private readonly total: number,
    private readonly concurrency = 1,
  ) {}

  add(tookWork: boolean): void {
    this.done++;
    if (tookWork && ++this.worked === this.concurrency) this.since = performance.now();
  }

  /** Where results are made ahead of a consumer, it may be the slower one. Its first is not timed, as it may load a model. */
  addConsumed(milliseconds: number): void {
    if (this.consumed++ === 0) this.since += milliseconds;
    else this.consumerMs += milliseconds;
  }

  progress(): Omit<Progress, "title"> {
    const { done, total, concurrency, since, consumed, consumerMs } = this;
    const timed = this.worked - concurrency;
    if (timed < Math.max(2, concurrency)) return { done, total };
    const making = ((performance.now() - since) / timed) * (total - done);
    const consuming = (consumerMs / Math.max(1, consumed - 1)) * (total - consumed);
    return { done, total, secondsLeft: Math.max(making, consuming) / 1000 };
  }
}
