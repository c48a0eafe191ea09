import { byteOffset } from "../units";
import { type FloatType, type Place, readPlace, valueCount } from "./tensor";

/** A tensor as a container describes it, in any type and with any strides. */
export interface Entry {
  /** Where its first value lies. */
  readonly place: Place;
  /** How many bytes from there on are the container's to give. */
  readonly available: number;
  /** As safetensors spells it. */
  readonly dtype: string;
  readonly shape: readonly number[];
  /** In values. */
  readonly strides: readonly number[];
}

/** The name of the value in a file that holds one and does not name it. */
export const UNNAMED = "";

/** What a file of tensors holds. Pickles may hold other values beside them. */
export interface Contents {
  readonly entries: ReadonlyMap<string, Entry>;
  readonly values?: ReadonlyMap<string, unknown>;
  readonly metadata?: Readonly<Record<string, string>>;
}

/** What a step of the fraction is worth under each exponent. A hover converts thousands of values, and a power is slow. */
const HALF_STEPS = Float64Array.from({ length: 32 }, (_, exponent) => 2 ** (Math.max(exponent, 1) - 25));

function halfToFloat(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const size =
    exponent === 31
      ? fraction
        ? NaN
        : Infinity
      : (exponent === 0 ? fraction : 1024 + fraction) * HALF_STEPS[exponent];
  return bits >> 15 ? -size : size;
}

/** Many values at once, at the speed of memory. fp32 is not copied. @param bytes They start at a multiple of four. */
export function widenToFloat32({ buffer, byteOffset, length }: Uint8Array, type: FloatType): Float32Array {
  if (type === "F32") return new Float32Array(buffer, byteOffset, length / 4);
  const narrow = new Uint16Array(buffer, byteOffset, length / 2);
  const wide = new Float32Array(narrow.length);
  const bits = new Uint32Array(wide.buffer);
  if (type === "BF16") for (let at = 0; at < narrow.length; at++) bits[at] = narrow[at] << 16;
  else for (let at = 0; at < narrow.length; at++) wide[at] = halfToFloat(narrow[at]);
  return wide;
}

const word = Buffer.alloc(4);

const DTYPES: Record<string, { readonly bytes: number; readonly read: (from: Buffer, at: number) => number }> = {
  F64: { bytes: 8, read: (from, at) => from.readDoubleLE(at) },
  F32: { bytes: 4, read: (from, at) => from.readFloatLE(at) },
  F16: { bytes: 2, read: (from, at) => halfToFloat(from.readUInt16LE(at)) },
  BF16: { bytes: 2, read: (from, at) => (word.writeUInt16LE(from.readUInt16LE(at), 2), word.readFloatLE()) },
  I64: { bytes: 8, read: (from, at) => Number(from.readBigInt64LE(at)) },
  I32: { bytes: 4, read: (from, at) => from.readInt32LE(at) },
  I16: { bytes: 2, read: (from, at) => from.readInt16LE(at) },
  I8: { bytes: 1, read: (from, at) => from.readInt8(at) },
  U64: { bytes: 8, read: (from, at) => Number(from.readBigUInt64LE(at)) },
  U32: { bytes: 4, read: (from, at) => from.readUInt32LE(at) },
  U16: { bytes: 2, read: (from, at) => from.readUInt16LE(at) },
  U8: { bytes: 1, read: (from, at) => from.readUInt8(at) },
};

/** A file may call its type anything, "constructor" too. */
export function getKind(dtype: string): (typeof DTYPES)[string] | undefined {
  return Object.hasOwn(DTYPES, dtype) ? DTYPES[dtype] : undefined;
}

export function rowMajorStrides(shape: readonly number[]): number[] {
  return shape.map((_, axis) => valueCount(shape.slice(axis + 1)));
}

export function columnMajorStrides(shape: readonly number[]): number[] {
  return shape.map((_, axis) => valueCount(shape.slice(0, axis)));
}

/** The stride of an axis of size 1 is never used, and libraries write anything there. */
export function hasStrides({ shape, strides }: Entry, wanted: readonly number[]): boolean {
  return shape.every((size, axis) => size === 1 || strides[axis] === wanted[axis]);
}

/** How many values lie from an entry's first to its last. */
export function computeExtent({ shape, strides }: Entry): number {
  return valueCount(shape) === 0 ? 0 : shape.reduce((last, size, axis) => last + (size - 1) * strides[axis], 1);
}

export function skip(place: Place, bytes: number): Place {
  return "bytes" in place
    ? { bytes: place.bytes.subarray(bytes) }
    : { ...place, offset: byteOffset(place.offset + bytes) };
}

/** An entry's values in fp32, row by row. */
export function unpack(entry: Entry): Float32Array {
  return new Float32Array(valueCount(entry.shape)).map(valueReader(entry));
}

/** Some of an array's values, counted row by row. */
export interface Run {
  readonly first: number;
  readonly stride: number;
  readonly count: number;
}

/** The same with no rounding, or only a run of them. */
export function unpackExactly(entry: Entry, run?: Run): number[] {
  const { first, stride, count } = run ?? { first: 0, stride: 1, count: valueCount(entry.shape) };
  const read = valueReader(entry);
  return Array.from({ length: count }, (_, index) => read(undefined, first + index * stride));
}

function valueReader(entry: Entry): (unused: unknown, index: number) => number {
  const { shape, strides, dtype } = entry;
  const kind = getKind(dtype);
  if (!kind) throw new Error(`Cannot unpack ${dtype}.`);
  const bytes = readPlace(entry.place, computeExtent(entry) * kind.bytes);
  const steps = rowMajorStrides(shape);
  return (_, index) => {
    const at = shape.reduce((sum, size, axis) => sum + (Math.floor(index / steps[axis]) % size) * strides[axis], 0);
    return kind.read(bytes, at * kind.bytes);
  };
}
