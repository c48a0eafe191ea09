import { stat } from "node:fs/promises";
import * as z from "zod";
import { byteOffset } from "../units";
import { type Contents, type Entry, getKind, rowMajorStrides } from "./entry";
import { readPlace, valueCount } from "./tensor";

const count = z.int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) });
const metadataSchema = z.record(z.string(), z.string());

/** The format's own limit. */
const MAX_HEADER_BYTES = 100e6;

export async function readSafetensors(file: string): Promise<Contents> {
  const { size } = await stat(file);
  const placeAt = (offset: number) => ({ file, offset: byteOffset(offset) });
  const headerBytes = size < 8 ? Infinity : Number(readPlace(placeAt(0), 8).readBigUInt64LE());
  if (headerBytes > Math.min(size - 8, MAX_HEADER_BYTES)) throw new Error("it has no safetensors header");
  const header = z.looseObject({}).parse(JSON.parse(readPlace(placeAt(8), headerBytes).toString()));
  const described = Object.entries(header)
    .filter(([name]) => name !== "__metadata__")
    .map(([name, value]) => ({ name, ...entrySchema.parse(value) }));
  checkLayout(described, size - 8 - headerBytes);
  const entries = described.map(({ name, dtype, shape, data_offsets: [start, end] }): [string, Entry] => [
    name,
    { place: placeAt(8 + headerBytes + start), available: end - start, dtype, shape, strides: rowMajorStrides(shape) },
  ]);
  return { entries: new Map(entries), metadata: metadataSchema.safeParse(header.__metadata__).data };
}

/** The format has no checksum, but its tensors fill the file exactly. Bytes that were added or lost shift every value after them. */
function checkLayout(entries: readonly z.output<typeof entrySchema>[], dataBytes: number): void {
  let filled = 0;
  const inOrder = entries.toSorted(({ data_offsets: a }, { data_offsets: b }) => a[0] - b[0] || a[1] - b[1]);
  for (const {
    dtype,
    shape,
    data_offsets: [start, end],
  } of inOrder) {
    const kind = getKind(dtype);
    if (start !== filled || end < start || (kind && valueCount(shape) * kind.bytes !== end - start))
      throw new Error("its header is malformed");
    filled = end;
  }
  if (filled !== dataBytes)
    throw new Error(filled > dataBytes ? "it is cut short" : "it is longer than its header says");
}
