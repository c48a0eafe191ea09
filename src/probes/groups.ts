import { range } from "../stats/summary";
import { FOLD_GROUP, type Trace } from "../traces/trace";
import { NearDuplicates } from "./near-duplicates";
import { hashParts, hashTellingParts, splitWords } from "./trace-words";

/** A shorter reply may be a stock phrase that only a few traces hold. */
const FEWEST_TIGHT_REPLY_WORDS = 16;

/** Numbered from 0, with one for each trace. */
interface Grouping {
  readonly groups: number[];
  /** Without the looser ties: equal short replies, and near-duplicates that share only a part of their text. */
  readonly tightGroups: number[];
}

/**
 * Traces are joined by a shared prompt, reply or `group`, by being near-duplicates, and by any chain of these. Where both
 * have a {@link FOLD_GROUP}, that decides in place of their wording: the biographies before sycophancy questions are so
 * alike that they would chain every question into one group.
 */
export function groupTraces(traces: readonly Trace[]): Grouping {
  const [all, tight] = [new Partition(traces.length), new Partition(traces.length)];
  const settled = traces.map(({ fields }) => fields?.[FOLD_GROUP]?.toString());
  const words = traces.map(({ turns }) => splitWords(turns));
  const telling = hashTellingParts(words);
  const parts = words.map(hashParts);
  const ifTelling = (hash: number | undefined, at: number) => telling[at].find((one) => one === hash);

  for (const partition of [all, tight]) {
    partition.joinEqual(settled);
    partition.joinEqual(traces.map(({ group }) => group));
    partition.joinEqual(parts.map(({ prompt }, at) => ifTelling(prompt, at)));
    partition.joinEqual(
      parts.map(({ whole }) => whole),
      settled,
    );
  }
  const replies = parts.map(({ reply }, at) => ifTelling(reply, at));
  all.joinEqual(replies, settled);
  tight.joinEqual(
    replies.map((hash, at) => (words[at].reply.length < FEWEST_TIGHT_REPLY_WORDS ? undefined : hash)),
    settled,
  );
  const index = settled.every(Boolean) ? undefined : NearDuplicates.among(words);
  words.forEach((own, at) => {
    for (const { other, isClose } of index?.find(own) ?? []) {
      if (settled[at] && settled[other]) continue;
      all.join(at, other);
      if (isClose) tight.join(at, other);
    }
  });
  return { groups: all.number(), tightGroups: tight.number() };
}

export function assignGroups(traces: readonly Trace[]): number[] {
  return groupTraces(traces).groups;
}

/** Disjoint sets of the numbers below a count. */
class Partition {
  private readonly parents: number[];

  constructor(count: number) {
    this.parents = range(count);
  }

  join(first: number, second: number): void {
    this.parents[this.findRoot(first)] = this.findRoot(second);
  }

  /** @param settled Two members that both have a value here are joined only through one that has none. */
  joinEqual(keys: readonly (string | number | undefined)[], settled: readonly (string | undefined)[] = []): void {
    const anchors = new Map(
      keys.flatMap((key, at) => (key === undefined || key === "" || settled[at] ? [] : [[key, at]])),
    );
    keys.forEach((key, at) => this.join(at, (key === undefined ? undefined : anchors.get(key)) ?? at));
  }

  /** Each member's set, in the order in which the sets first occur. */
  number(): number[] {
    const numbers = new Map<number, number>();
    return this.parents.map((_, at) => {
      const number = numbers.get(this.findRoot(at)) ?? numbers.size;
      numbers.set(this.findRoot(at), number);
      return number;
    });
  }

  private findRoot(start: number): number {
    const { parents } = this;
    let at = start;
    while (parents[at] !== at) at = parents[at] = parents[parents[at]];
    return at;
  }
}
