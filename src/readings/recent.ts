import { sum } from "../stats/summary";
import { commonPrefixLength } from "../store/prefix";
import type { Row } from "./rows";

interface Entry {
  readonly ids: Int32Array;
  /** May stop short of the ids, where a reading was cancelled. */
  readonly rows: readonly Row[];
}

const MOST_ENTRIES = 64;
const MOST_VALUES = 32e6;

/** The latest readings, in memory. A token's numbers depend only on the tokens up to it, so any shared prefix is reused. */
export class RecentReadings {
  private entries: Entry[] = [];

  findLongestPrefix(ids: Int32Array): Row[] {
    const reaches = this.entries.map((entry) => Math.min(entry.rows.length, commonPrefixLength(entry.ids, ids)));
    const longest = Math.max(0, ...reaches);
    return longest > 0 ? this.entries[reaches.indexOf(longest)].rows.slice(0, longest) : [];
  }

  add(ids: Int32Array, rows: readonly Row[]): void {
    if (rows.length === 0) return;
    const isCovered = (entry: Entry) => Math.min(rows.length, commonPrefixLength(entry.ids, ids)) >= entry.rows.length;
    const width = sum(rows[0].atHooks.map(({ length }) => length));
    let values = 0;
    this.entries = [{ ids, rows }, ...this.entries.filter((entry) => !isCovered(entry))].filter((entry, age) => {
      values += entry.rows.length * width;
      return age === 0 || (age < MOST_ENTRIES && values <= MOST_VALUES);
    });
  }
}
