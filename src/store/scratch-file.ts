import { randomUUID } from "node:crypto";
import { appendFileSync, createReadStream, fstatSync, mkdirSync, openSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { writeFailure } from "./files";
import { cacheFolder } from "./paths";

/**
 * Opens a file that has no name, so that it is gone when it is closed, however the process ends.
 * The cache's folder comes first, since the temporary one is often held in memory.
 */
export function openScratchFile(): number {
  try {
    mkdirSync(cacheFolder(), { recursive: true, mode: 0o700 });
    return openScratchFileIn(cacheFolder());
  } catch {
    return openScratchFileIn(tmpdir());
  }
}

export function openScratchFileIn(folder: string): number {
  mkdirSync(folder, { recursive: true });
  const file = path.join(folder, `tracescope-${randomUUID()}`);
  const fd = openSync(file, "ax+", 0o600);
  unlinkSync(file);
  return fd;
}

/** From its start. The file stays open, also where the reading ends early. */
export function readScratchFile(fd: number): AsyncIterable<Buffer> {
  const stream = createReadStream("", { fd, start: 0, autoClose: false, highWaterMark: 1 << 20 });
  return stream.iterator({ destroyOnReturn: false });
}

/** Adds to the end of a scratch file. What is added can be read after the next flush. */
export class ScratchWriter {
  private waiting: Uint8Array[] = [];
  private failure?: Error;
  end: number;

  constructor(readonly fd: number) {
    this.end = fstatSync(fd).size;
  }

  add(bytes: Uint8Array): void {
    this.waiting.push(bytes);
    this.end += bytes.length;
  }

  /** After one failure each later flush fails too, as what follows a gap would lie at the wrong offsets. */
  flush(): void {
    if (this.failure) throw this.failure;
    try {
      appendFileSync(this.fd, Buffer.concat(this.waiting.splice(0)));
    } catch (error) {
      throw (this.failure = writeFailure(`a working copy in ${cacheFolder()}`, error));
    }
  }
}
