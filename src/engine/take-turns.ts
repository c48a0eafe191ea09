import type { Engine } from "./engine";
import { withSecondTry } from "./second-try";

export type InTurn = <Result>(signal: AbortSignal | undefined, work: () => Promise<Result>) => Promise<Result>;

/** A caller's KV cache holds one sequence, so pieces of work that each take several requests have to take turns. */
export function takeTurns(engine: Engine): InTurn {
  let queue: Promise<unknown> = Promise.resolve();
  return (signal, work) => {
    const result = queue.then(() => {
      signal?.throwIfAborted();
      return engine.interruptibly(signal, () => withSecondTry(work));
    });
    queue = result.catch(() => undefined);
    return result;
  };
}
