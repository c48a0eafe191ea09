import { randomUUID } from "node:crypto";
import path from "node:path";
import { range } from "../stats/summary";
import { BoundedCache } from "../store/bounded-cache";
import { sha256 } from "../store/hash";
import { cacheFolder } from "../store/paths";
import { packTypedJson, unpackTypedJson } from "../store/typed-json";
import type { IndexEntry } from "./index-entry";
import { cacheLimit } from "../store/environment";
import { LAYOUT } from "./reading-cache";

/** An entry is about a fiftieth of its reading, so the entries outlast the readings. */
const SHARE_OF_LIMIT = 0.1;
const ENTRIES_IN_A_SEGMENT = 256;
const READS_AT_A_TIME = 4;
/** Beside each segment lies the list of its traces, so that a segment of other traces is never read. */
const CONTENTS = ".contents";

/**
 * The index's entries on disk, written as traces are read. They lie in segments of many, which a fresh process loads
 * far sooner than it could open a file for each trace.
 */
export class IndexCache {
  private readonly store = new BoundedCache(path.join(cacheFolder(), "features"), SHARE_OF_LIMIT * cacheLimit());
  private readonly prefix: string;
  private readonly unwritten = new Map<number, IndexEntry>();
  private readonly added = new Set<number>();

  /** @param lensKey A hash of everything but the trace that changes the numbers. */
  constructor(lensKey: string) {
    this.prefix = sha256(JSON.stringify(["index", LAYOUT, lensKey]));
  }

  async add(entry: IndexEntry): Promise<void> {
    if (this.added.has(entry.key)) return;
    this.added.add(entry.key);
    if (this.unwritten.set(entry.key, entry).size >= ENTRIES_IN_A_SEGMENT) await this.flush();
  }

  async flush(): Promise<void> {
    const entries = [...this.unwritten.values()];
    this.unwritten.clear();
    if (entries.length === 0 || this.store.limitBytes === 0) return;
    const segment = `${this.prefix}-${randomUUID()}`;
    await this.store.write(segment, packTypedJson(entries));
    await this.store.write(segment + CONTENTS, packTypedJson(entries.map(({ key }) => key)));
  }

  /** Undefined for each trace that has no entry. */
  async find(keys: readonly number[]): Promise<(IndexEntry | undefined)[]> {
    if (keys.length === 0) return [];
    const found = new Map(this.unwritten);
    const wanted = new Set(keys.filter((key) => !found.has(key)));
    const segments: string[] = [];
    for (const name of await this.store.keys()) {
      if (!name.startsWith(this.prefix) || !name.endsWith(CONTENTS)) continue;
      if ((await this.read<number>(name)).some((key) => wanted.has(key)))
        segments.push(name.slice(0, -CONTENTS.length));
    }
    // While one segment's checksum is taken, the disk reads the next.
    const work = async () => {
      for (let segment; (segment = segments.pop()) && wanted.size > 0;)
        for (const entry of await this.read<IndexEntry>(segment))
          if (wanted.delete(entry.key)) found.set(entry.key, entry);
    };
    await Promise.all(range(READS_AT_A_TIME).map(work));
    // These may have been written and then trimmed away.
    for (const key of wanted) this.added.delete(key);
    return keys.map((key) => found.get(key));
  }

  private async read<Item>(name: string): Promise<Item[]> {
    const records = await this.store.read(name);
    return records ? (unpackTypedJson(records) as Item[]) : [];
  }
}
