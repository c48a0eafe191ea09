/** An inverted index: which of some lists hold a hash. */
export class Postings {
  /** Every hash of every list, in ascending order, and whose it is. */
  private readonly hashes: Uint32Array;
  private readonly owners: Uint32Array;
  /** Where the hashes start that have each value in their upper 16 bits, which shortens every search. */
  private readonly starts: Uint32Array;

  /** @param lists None holds a hash twice. */
  constructor(lists: readonly Uint32Array[]) {
    const count = lists.reduce((total, { length }) => total + length, 0);
    const all = { hashes: new Uint32Array(count), owners: new Uint32Array(count) };
    let next = 0;
    lists.forEach((hashes, owner) => {
      all.hashes.set(hashes, next);
      all.owners.fill(owner, next, (next += hashes.length));
    });
    ({ hashes: this.hashes, owners: this.owners, starts: this.starts } = sortByHalf(sortByHalf(all, 0), 16));
  }

  countOwners(hash: number): number {
    return this.find(hash, hash + 1) - this.find(hash, hash);
  }

  /**
   * How many of some hashes each list holds, where it holds any.
   * @param mostOwners For each hash, only so many of the first lists that hold it are looked at.
   */
  countShared(hashes: Iterable<number>, mostOwners = Infinity): Map<number, number> {
    const shared = new Map<number, number>();
    for (const hash of hashes) {
      const first = this.find(hash, hash);
      for (let at = first; at - first < mostOwners && this.hashes[at] === hash; at++)
        shared.set(this.owners[at], (shared.get(this.owners[at]) ?? 0) + 1);
    }
    return shared;
  }

  private find(hash: number, limit: number): number {
    return countBelow(this.hashes, limit, this.starts[hash >>> 16], this.starts[(hash >>> 16) + 1]);
  }
}

/** One pass of a radix sort, on the 16 bits from `shift` up. It is stable, so a hash's owners stay in rising order. */
function sortByHalf({ hashes, owners }: Record<"hashes" | "owners", Uint32Array>, shift: number) {
  const { length } = hashes;
  const starts = new Uint32Array(2 ** 16 + 1);
  for (let at = 0; at < length; at++) starts[((hashes[at] >>> shift) & 0xffff) + 1]++;
  for (let half = 1; half < starts.length; half++) starts[half] += starts[half - 1];
  const next = starts.slice();
  const [sortedHashes, sortedOwners] = [new Uint32Array(length), new Uint32Array(length)];
  for (let at = 0; at < length; at++) {
    const to = next[(hashes[at] >>> shift) & 0xffff]++;
    sortedHashes[to] = hashes[at];
    sortedOwners[to] = owners[at];
  }
  return { hashes: sortedHashes, owners: sortedOwners, starts };
}

/** @param from With `to`, the range in which the answer is known to lie. */
export function countBelow(rising: Uint32Array, limit: number, from = 0, to = rising.length): number {
  let [low, high] = [from, to];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (rising[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
