import { setTimeout } from "node:timers/promises";
import { InputError } from "./errors";
import { formatDuration, type TaskContext } from "./progress";

/** A request failed in a way that may soon pass: the server is busy or broken, or the connection was lost. */
export class TransientError extends InputError {
  /** @param waitMs How long the server asked to be left alone. */
  constructor(
    message: string,
    readonly waitMs?: number,
  ) {
    super(message);
  }
}

/** No connection could be made. */
export class Unreachable extends InputError {}

const ATTEMPTS = 6;
const FIRST_WAIT_MS = 500;
/** The hub counts requests in windows of five minutes. */
const LONGEST_WAIT_MS = 310_000;

interface RetryOptions extends TaskContext {
  /** How far the work has come, in any unit. An attempt that gets further than all before it is not counted. */
  readonly measureProgress?: () => number;
}

/** Does some work again after each transient error, with longer and longer waits. */
export async function withRetries<Result>(
  work: () => Promise<Result>,
  { signal, onProgress, measureProgress = () => 0 }: RetryOptions,
): Promise<Result> {
  for (let [failures, furthest] = [0, measureProgress()]; ;) {
    try {
      return await work();
    } catch (error) {
      // A machine that has no network from the start fails at once.
      if (!(error instanceof TransientError || (error instanceof Unreachable && failures > 0))) throw error;
      failures = measureProgress() > furthest ? 1 : failures + 1;
      furthest = Math.max(furthest, measureProgress());
      const asked = error instanceof TransientError ? error.waitMs : undefined;
      const wait = asked ?? FIRST_WAIT_MS * 2 ** (failures - 1);
      if (failures >= ATTEMPTS || wait > LONGEST_WAIT_MS) throw error;
      if (asked)
        onProgress?.({ title: `Waiting ${formatDuration(asked / 1000)} for a busy server`, done: 0, total: 1 });
      await setTimeout(wait, undefined, { signal });
    }
  }
}

/** The wait that a response asks for: in `Retry-After` as seconds or a date, or in `RateLimit` as the hub gives it. */
export function readWaitMs(headers: Pick<Headers, "get">): number | undefined {
  const asked = headers.get("retry-after") ?? /;\s*r=0\s*;\s*t=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1];
  if (!asked) return undefined;
  const wait = Number.isFinite(Number(asked)) ? 1000 * Number(asked) : Date.parse(asked) - Date.now();
  return wait >= 0 ? wait : undefined;
}
