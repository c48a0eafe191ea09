import { range } from "../stats/summary";
import { commonPrefixLength } from "../store/prefix";

/** A trace waits for a busy worker whose KV cache would spare it this share of its tokens. */
const SHARE_WORTH_A_WAIT = 1 / 3;

/** Gives traces to the workers that read side by side, so that each finds as much as it can in its worker's KV cache. */
export class WorkerAffinity {
  /** The trace that each was last given. */
  private readonly held = new Map<number, Int32Array>();

  /** The next trace for a free worker. If every trace would rather wait, the first one goes. */
  choose<Item extends { readonly ids: Int32Array }>(
    waiting: readonly Item[],
    workers: number,
    busy: ReadonlySet<number | undefined>,
  ): { task: Item; worker: number } | undefined {
    const free = range(workers).filter((worker) => !busy.has(worker));
    if (free.length === 0 || waiting.length === 0) return undefined;
    for (const worker of free) {
      const task = waiting.find(({ ids }) => ids === this.held.get(worker));
      if (task) return { task, worker };
    }
    const countShared = (worker: number, { ids }: Item) => commonPrefixLength(this.held.get(worker) ?? [], ids);
    const findBest = (among: readonly number[], task: Item) =>
      among.reduce((best, worker) => (countShared(worker, task) > countShared(best, task) ? worker : best));
    const countLost = (task: Item) =>
      countShared(findBest(range(workers), task), task) - countShared(findBest(free, task), task);
    const task = waiting.find((item) => countLost(item) < SHARE_WORTH_A_WAIT * item.ids.length) ?? waiting[0];
    return { task, worker: findBest(free, task) };
  }

  assign(worker: number, ids: Int32Array): void {
    this.held.set(worker, ids);
  }
}
