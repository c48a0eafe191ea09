import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, readdir, readFile, rm, stat, utimes, writeFile } from "node:fs/promises";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import { makePrivateFolder, renameWithRetries } from "./files";

/** A CRC-32 finds damage, which is all that is asked, in a third of the time of a SHA-256. */
const CHECKSUM_BYTES = 4;
const PARTIAL = ".partial";
const PRIVATE = 0o600;
/** A partial file of this age has lost its writer. */
const ABANDONED_MS = 3600_000;
/** Trimming stops at this share of the limit, so that it is not needed again at the next write. */
const TRIM_TO = 0.9;
/** A checksum is taken so much at a time, as a hover may be waiting for the thread. */
const SLICE_BYTES = 1 << 21;

/**
 * Entries of several records each, in a folder under a size limit; those that were used longest ago go first.
 * Processes share it without locks: an entry appears by a rename, and one whose checksum is wrong is absent.
 * Entries hold traces, so only their user can read them.
 */
export class BoundedCache {
  /** What this process may write before it has to look at the folder again. */
  private room = 0;
  private closing?: Promise<void>;

  constructor(
    private readonly folder: string,
    readonly limitBytes: number,
  ) {}

  async keys(): Promise<string[]> {
    await this.closeToOthers();
    const names = await readdir(this.folder).catch(() => []);
    return names.filter((name) => !name.endsWith(PARTIAL));
  }

  async read(key: string): Promise<Buffer[] | undefined> {
    await this.closeToOthers();
    const file = path.join(this.folder, key);
    const bytes = this.limitBytes > 0 ? await readFile(file).catch(() => undefined) : undefined;
    if (!bytes || bytes.length < CHECKSUM_BYTES) return undefined;
    const body = bytes.subarray(0, -CHECKSUM_BYTES);
    let checksum = crc32(key);
    for (const slice of splitIntoSlices(body)) {
      checksum = crc32(slice, checksum);
      if (slice.length === SLICE_BYTES) await setImmediate();
    }
    if (checksum !== bytes.readUInt32LE(body.length)) return undefined;
    await utimes(file, new Date(), new Date()).catch(() => undefined);
    const records: Buffer[] = [];
    for (let at = 0; at < body.length;) records.push(body.subarray(at + 4, (at += 4 + body.readUInt32LE(at))));
    return records;
  }

  /** A cache that cannot be written, on a full disk for one, costs only time. A record may come in parts. */
  async write(key: string, records: Iterable<Buffer | readonly Uint8Array[]>): Promise<void> {
    const partial = path.join(this.folder, `${randomUUID()}${PARTIAL}`);
    let checksum = crc32(key);
    let size = CHECKSUM_BYTES;
    function* content() {
      for (const record of records) {
        const parts = record instanceof Uint8Array ? [record] : record;
        const bytes = parts.reduce((total, part) => total + part.length, 0);
        // Each slice costs a call to the system, and joining them a copy.
        const [first = Buffer.alloc(0), ...rest] =
          bytes < SLICE_BYTES ? [Buffer.concat(parts)] : parts.flatMap(splitIntoSlices);
        for (const slice of [Buffer.concat([packInteger(bytes), first]), ...rest]) {
          checksum = crc32(slice, checksum);
          size += slice.length;
          yield slice;
        }
      }
      yield packInteger(checksum);
    }
    try {
      await makePrivateFolder(this.folder);
      await writeFile(partial, content(), { mode: PRIVATE });
      await renameWithRetries(partial, path.join(this.folder, key));
      if ((this.room -= size) < 0) await this.trim();
    } catch {
      await rm(partial, { force: true }).catch(() => undefined);
    }
  }

  /** The folder may have been made by hand, or copied. */
  private closeToOthers(): Promise<void> {
    return (this.closing ??= existsSync(this.folder)
      ? makePrivateFolder(this.folder).catch(() => undefined)
      : Promise.resolve());
  }

  private async trim(): Promise<void> {
    // Other processes write too, so even a cache that is far from full is looked at now and then.
    const margin = (1 - TRIM_TO) * this.limitBytes;
    this.room = margin;
    const found = await Promise.all(
      (await readdir(this.folder)).map(async (name) => {
        const file = path.join(this.folder, name);
        return stat(file).then(
          ({ size, mode, mtimeMs }) => [{ file, size, mode, age: Date.now() - mtimeMs }],
          () => [],
        );
      }),
    );
    let kept = 0;
    for (const { file, size, mode, age } of found.flat().sort((a, b) => a.age - b.age)) {
      const isDue = file.endsWith(PARTIAL) ? age > ABANDONED_MS : (kept += size) > this.limitBytes - margin;
      if (isDue) await rm(file, { force: true });
      else if (mode & 0o077 && process.platform !== "win32") await chmod(file, PRIVATE).catch(() => undefined);
    }
  }
}

function packInteger(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32LE(value);
  return bytes;
}

function splitIntoSlices(bytes: Uint8Array): Uint8Array[] {
  return Array.from({ length: Math.ceil(bytes.length / SLICE_BYTES) }, (_, slice) =>
    bytes.subarray(slice * SLICE_BYTES, (slice + 1) * SLICE_BYTES),
  );
}
