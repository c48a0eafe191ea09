/** How much goes to a source at once. None of it changes a number. */
import { commonPrefixLength } from "../store/prefix";

/** The share of a group that may be wasted: on padding, and on reading a prefix that its traces share more than once. */
const MOST_WASTE = 0.25;

/** Cuts what remains evenly, so that no scrap is left for the end. */
export function evenChunk(remaining: number, budget: number): number {
  // Never less than the budget at the end: the engine may first have to read again what lies before the remainder.
  return remaining <= budget ? budget : Math.ceil(remaining / Math.ceil(remaining / budget));
}

/** The first of some sequences, and those that fit in one chunk with it. A pass over the weights costs the same for few tokens as for many. */
export function similarInLength<Item extends { readonly ids: Int32Array }>(
  [first, ...rest]: readonly Item[],
  budget: number,
): Item[] {
  const group = [first];
  let [longest, useful] = [first.ids.length, first.ids.length];
  for (const item of rest) {
    const padded = Math.max(longest, item.ids.length) * (group.length + 1);
    const own = item.ids.length - commonPrefixLength(first.ids, item.ids);
    if (padded > budget || useful + own < (1 - MOST_WASTE) * padded) continue;
    group.push(item);
    [longest, useful] = [Math.max(longest, item.ids.length), useful + own];
  }
  return group;
}
