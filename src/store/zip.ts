import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { crc32 } from "node:zlib";
import { type Entry, openPromise, type ZipFile } from "yauzl";
import * as z from "zod";
import { Memo } from "./memo";
import { type Place, readPlace } from "./tensors/tensor";
import { byteOffset } from "./units";

export interface Member {
  readonly place: Place;
  readonly length: number;
}

/** What is unpacked is held in memory, and then has to fit into an ONNX graph. */
const MOST_UNPACKED_BYTES = 2e9;

const wholeZips = new Memo("zips", z.literal(true));
const WORTH_KEEPING_BYTES = 10e6;

const POINTS_OUTSIDE = "its directory points outside of it";
const [END_RECORD, ZIP64_LOCATOR] = ["PK\x05\x06", "PK\x06\x07"];
const LOCATOR_BYTES = 20;
/** The locator, the end record and the longest comment. */
const MOST_TAIL_BYTES = LOCATOR_BYTES + 22 + 0xffff;

/** The caller closes it. yauzl follows a zip64 locator in a callback, where an offset that is too large ends the process. */
export async function openZip(file: string): Promise<ZipFile> {
  const { size } = await stat(file);
  const length = Math.min(size, MOST_TAIL_BYTES);
  const tail = readPlace({ file, offset: byteOffset(size - length) }, length);
  const locator = tail.subarray(0, -18).lastIndexOf(END_RECORD) - LOCATOR_BYTES;
  if (locator >= 0 && tail.indexOf(ZIP64_LOCATOR, locator) === locator && tail.readBigUInt64LE(locator + 8) > size)
    throw new Error(POINTS_OUTSIDE);
  return openPromise(file, { autoClose: false });
}

export async function* zipEntries(file: string): AsyncGenerator<[Entry, ZipFile]> {
  const zip = await openZip(file);
  try {
    for await (const entry of zip.eachEntry()) {
      if (entry.relativeOffsetOfLocalHeader > zip.fileSize) throw new RangeError();
      yield [entry, zip];
    }
  } catch (error) {
    throw error instanceof RangeError ? new Error(POINTS_OUTSIDE) : error;
  } finally {
    zip.close();
  }
}

/**
 * The files in a zip, by name. One that is not compressed, as those of torch and NumPy are not by default, stays in place.
 * They are held to their checksums once for each version of the file.
 */
export async function zipMembers(file: string): Promise<Map<string, Member>> {
  const members = new Map<string, Member>();
  const { size, mtimeMs, ctimeMs } = await stat(file);
  const version = [file, size, mtimeMs, ctimeMs];
  const isLarge = size > WORTH_KEEPING_BYTES;
  const isChecked = isLarge && (await wholeZips.recall(version));
  let unpacked = 0;
  for await (const [entry, zip] of zipEntries(file)) {
    const length = entry.uncompressedSize;
    let place: Place;
    if (entry.compressionMethod === 0) {
      const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
      if (fileDataStart + length > size) throw new Error("it is cut short");
      place = { file, offset: byteOffset(fileDataStart) };
    } else {
      if ((unpacked += length) > MOST_UNPACKED_BYTES)
        throw new Error("it unpacks to over 2 GB; save it without compression");
      place = { bytes: await buffer(await zip.openReadStreamPromise(entry)) };
    }
    // torch can be told to compute no checksum, and then writes 0.
    if (!isChecked && entry.crc32 !== 0 && entry.crc32 !== (await computeChecksum({ place, length })))
      throw new Error(`${entry.fileName} in it is damaged`);
    members.set(entry.fileName, { place, length });
  }
  if (isLarge && !isChecked) await wholeZips.keep(version, true);
  return members;
}

async function computeChecksum({ place, length }: Member): Promise<number> {
  if ("bytes" in place) return crc32(place.bytes);
  if (length === 0) return 0;
  const range = { start: place.offset, end: place.offset + length - 1, highWaterMark: Math.min(length, 1 << 22) };
  let checksum = 0;
  for await (const bytes of createReadStream(place.file, range)) checksum = crc32(bytes as Buffer, checksum);
  return checksum;
}
