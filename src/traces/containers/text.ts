/** What the containers that are text have in common: gzip, encodings and lines. */
import { isUtf8 } from "node:buffer";
import { closeSync, createReadStream, fstatSync, openSync } from "node:fs";
import { createGunzip } from "node:zlib";
import { ByteReader, readRegion, type Region } from "../../store/byte-reader";
import { getErrorCode, InputError, getErrorMessage } from "../../store/errors";
import type { ScratchWriter } from "../../store/scratch-file";
import { chooseEncoding, countWholeLines, decodeChunks, DecodingError, isUtf8BeyondAscii } from "../../store/text";
import { checkUnpacked } from "../limits";
import { NOT_TEXT, OutdatedEncoding, Undecodable } from "../mapping";
import type { Container, Opening, Row, TextPosition } from "./container";

export const [LF, CR] = [0x0a, 0x0d];
export const UTF8_MARK = Buffer.from("\uFEFF");

const CHUNK_BYTES = 1 << 20;

/** A file's text, on disk and as UTF-8. */
export class TextReader extends ByteReader {
  readonly newline: number;
  /** A reader of its own, so that counting lines does not move the window. */
  private readonly counter = new ByteReader(this.region);
  private line: number;
  private lineStart = this.region.start;
  private counted = this.region.start;

  /** @param encoding That of the file itself. */
  constructor(
    region: Region,
    readonly encoding: string,
    firstLine = 0,
  ) {
    super(region);
    const head = this.slice(region.start, region.start + 100_000);
    this.newline = head.includes(CR) && !head.includes(LF) ? CR : LF;
    this.line = firstLine;
  }

  /** Throws a `DecodingError`, which costs only the row that the bytes are in. They must not lie before the last that was located. */
  decode(start: number, end: number): string {
    const bytes = this.slice(start, end);
    if (isUtf8(bytes)) return bytes.toString();
    let { line } = this;
    for (let offset = this.counted; (offset = this.counter.find(this.newline, offset, start) + 1) <= start;) line++;
    throw new DecodingError(line + countWholeLines([bytes], "utf-8"), "utf-8");
  }

  /** Offsets are asked for in order. */
  locate(offset: number): { at: TextPosition; progress: number } {
    const { start, end } = this.region;
    while ((this.counted = this.counter.find(this.newline, this.counted, offset)) < offset) {
      this.line++;
      this.lineStart = ++this.counted;
    }
    return { at: { line: this.line, column: offset - this.lineStart }, progress: (offset - start) / (end - start) };
  }
}

export function textContainer(readTextRows: (reader: TextReader, opening: Opening) => Iterable<Row>): Container {
  return async function* (opening) {
    const { file, mapping, scratch, from } = opening;
    const fd = openSync(file, "r");
    try {
      let region: Region = { fd, start: from?.offset ?? 0, end: fstatSync(fd).size };
      const head = () => readRegion({ ...region, end: Math.min(region.start + 4, region.end) });
      let damage: string | undefined;
      if (head().toString("hex").startsWith("1f8b08")) ({ region, damage } = await unzipped(file, scratch));
      const encoding = chooseEncoding(head(), mapping.encoding);
      if (encoding !== "utf-8") region = asUtf8(region, encoding, opening);
      else if (head().indexOf(UTF8_MARK) === 0) region = { ...region, start: region.start + UTF8_MARK.length };
      if (head().includes(0)) throw new Undecodable(NOT_TEXT);

      yield* readTextRows(new TextReader(region, encoding, from?.line), opening);
      if (damage) throw new InputError(damage);
    } catch (error) {
      throw error instanceof DecodingError ? new Undecodable(error.message) : error;
    } finally {
      closeSync(fd);
    }
  };
}

/** An archive that is cut short, as one is while a job writes it, gives what it has. */
async function unzipped(file: string, scratch: ScratchWriter): Promise<{ region: Region; damage?: string }> {
  const start = scratch.end;
  const region = () => ({ fd: scratch.fd, start, end: scratch.end });
  const input = createReadStream(file);
  const gunzip = createGunzip({ chunkSize: 1 << 20 });
  try {
    for await (const bytes of input.on("error", (error) => gunzip.destroy(error)).pipe(gunzip)) {
      scratch.add(bytes as Buffer);
      scratch.flush();
      checkUnpacked(scratch.end - start, gunzip.bytesWritten);
    }
    return { region: region() };
  } catch (error) {
    if (getErrorCode(error) === "Z_BUF_ERROR") return { region: region(), damage: "its gzip data is cut short" };
    throw getErrorCode(error)?.startsWith("Z_")
      ? new InputError(`its gzip data is damaged (${getErrorMessage(error)})`)
      : error;
  } finally {
    input.destroy();
  }
}

function asUtf8(region: Region, encoding: string, { isEncodingStored, scratch, warn }: Opening): Region {
  const start = scratch.end;
  function* readChunks() {
    for (let offset = region.start; offset < region.end; offset += CHUNK_BYTES)
      yield readRegion({ ...region, start: offset, end: Math.min(offset + CHUNK_BYTES, region.end) });
  }
  if (isUtf8BeyondAscii(readChunks())) {
    if (isEncodingStored) throw new OutdatedEncoding(encoding);
    warn(`It was read as ${encoding}, as was asked, but it looks like UTF-8.`);
  }
  for (const text of decodeChunks(readChunks, encoding)) {
    scratch.add(Buffer.from(text));
    scratch.flush();
  }
  return { fd: scratch.fd, start, end: scratch.end };
}
