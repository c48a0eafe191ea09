import { sha256 } from "../store/hash";
import { type Item, withoutCopies } from "./dataset";
import type { Plan } from "./folder";
import { type Reference, referTo, type Resolved } from "./references";

/** A set up to this size is reviewed whole, and the queue of a larger one is at least this long. */
export const WHOLE_SET_TRACES = 200;

export interface Queue extends Pick<Plan, "scope"> {
  readonly queue: Resolved<Reference>[];
}

export interface Queued {
  readonly item: Item;
  /** Where the trace has been edited since the queue was drawn, the hash that it had then. */
  readonly formerHash?: string;
}

/**
 * Reviewing only disputes would bias the result towards the detectors that chose them, so a random sample goes beside
 * them, at least as large. The hashes supply the randomness, so two people who start a review of the same traces draw
 * the same queue.
 */
export function drawQueue(items: readonly Item[], disputed: ReadonlySet<string>, isWhole: boolean): Queue {
  const traces = withoutCopies(items);
  const sampled = isWhole ? Infinity : Math.max(disputed.size, WHOLE_SET_TRACES - disputed.size);
  const others = shuffled(
    traces.filter(({ traceHash }) => !disputed.has(traceHash)),
    "sample",
  );
  const chosen = [...traces.filter(({ traceHash }) => disputed.has(traceHash)), ...others.slice(0, sampled)];
  const queue = shuffled(chosen, "order").map(referTo);
  return { scope: queue.length === traces.length ? "all" : "sample", queue };
}

/** The queue among the traces as they are now: moved, edited, added to or removed. */
export function resolveQueue({ scope, queue }: Queue, items: readonly Item[]): Queued[] {
  const left = new Map(withoutCopies(items).map((item) => [item.traceHash, item]));
  const take = (item?: Item) => (item && left.delete(item.traceHash) ? item : undefined);
  const unchanged = queue.map(({ traceHash }) => take(left.get(traceHash)));
  const byId = new Map([...left.values()].map((item) => [item.id, item]));
  const found = queue.flatMap(({ id, traceHash }, place): Queued[] => {
    if (unchanged[place]) return [{ item: unchanged[place] }];
    const edited = take(byId.get(id));
    return edited ? [{ item: edited, formerHash: traceHash }] : [];
  });
  const added = scope === "all" ? shuffled([...left.values()], "order") : [];
  return [...found, ...added.map((item) => ({ item }))];
}

function shuffled(items: readonly Item[], salt: string): Item[] {
  const keyed = items.map((item) => ({ item, key: sha256(salt + item.traceHash) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ item }) => item);
}
