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
    // Each pair is sorted as one 64-bit number, of which the hash is the upper half.
    const pairs = new Uint32Array(2 * count);
    let next = 0;
    lists.forEach((hashes, owner) => {
      for (const hash of hashes) {
        pairs[next++] = owner;
        pairs[next++] = hash;
      }
    });
    new BigUint64Array(pairs.buffer).sort();
    this.owners = new Uint32Array(count);
    this.hashes = new Uint32Array(count);
    this.starts = new Uint32Array(2 ** 16 + 1);
    for (let at = 0; at < count; at++) {
      this.owners[at] = pairs[2 * at];
      this.hashes[at] = pairs[2 * at + 1];
      this.starts[(this.hashes[at] >>> 16) + 1]++;
    }
    for (let upper = 1; upper < this.starts.length; upper++) this.starts[upper] += this.starts[upper - 1];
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
