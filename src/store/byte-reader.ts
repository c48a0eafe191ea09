import { readSync } from "node:fs";

/** A range of an open file. */
export interface Region {
  readonly fd: number;
  readonly start: number;
  readonly end: number;
}

const WINDOW_BYTES = 1 << 18;

/** Fewer bytes than were asked for where the file ends first. */
export function readRegion({ fd, start, end }: Region): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, start));
}

/** Looks at any byte of a region of any size, and holds only a small window of it. Offsets count from the file's start. */
export class ByteReader {
  private window: Buffer = Buffer.alloc(0);
  private windowStart = 0;

  constructor(readonly region: Region) {}

  /** -1 past the end. */
  at(offset: number): number {
    return this.moveTo(offset) ? this.window[offset - this.windowStart] : -1;
  }

  /** The first place of a byte from `from` on, or `limit` where there is none before that. */
  find(byte: number, from: number, limit = this.region.end): number {
    for (let offset = from; offset < limit && this.moveTo(offset); offset = this.windowStart + this.window.length) {
      const index = this.window.indexOf(byte, offset - this.windowStart);
      if (index >= 0) return Math.min(this.windowStart + index, limit);
    }
    return Math.min(limit, this.region.end);
  }

  slice(start: number, wantedEnd: number): Buffer {
    const end = Math.min(wantedEnd, this.region.end);
    const isHeld = this.moveTo(start) && end <= this.windowStart + this.window.length;
    return isHeld
      ? this.window.subarray(start - this.windowStart, end - this.windowStart)
      : readRegion({ ...this.region, start, end: Math.max(start, end) });
  }

  private moveTo(offset: number): boolean {
    if (offset >= this.windowStart && offset < this.windowStart + this.window.length) return true;
    if (offset >= this.region.end) return false;
    this.window = readRegion({ ...this.region, start: offset, end: Math.min(offset + WINDOW_BYTES, this.region.end) });
    this.windowStart = offset;
    return this.window.length > 0;
  }
}
