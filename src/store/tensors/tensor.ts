import { closeSync, openSync, readSync } from "node:fs";
import type { ByteOffset } from "../units";

export const BYTES_PER_VALUE = { F32: 4, F16: 2, BF16: 2 } as const;
export type FloatType = keyof typeof BYTES_PER_VALUE;

/** Nearly every tensor stays in its file, from which the engine maps it. One that had to be unpacked is held in memory. */
export type Place = { readonly file: string; readonly offset: ByteOffset } | { readonly bytes: Uint8Array };

export interface StoredTensor {
  readonly place: Place;
  readonly type: FloatType;
  readonly shape: readonly number[];
  /** Set for a matrix whose transpose is what lies there, row by row. */
  readonly isColumnMajor?: boolean;
}

/** Quantised values. They lie row by row. */
export interface StoredInt8 extends Omit<StoredTensor, "type"> {
  readonly type: "I8";
}

export function valueCount(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

export function byteLength({ shape, type }: Pick<StoredTensor | StoredInt8, "shape" | "type">): number {
  return valueCount(shape) * (type === "I8" ? 1 : BYTES_PER_VALUE[type]);
}

/** No value is moved. */
export function transposed(matrix: StoredTensor): StoredTensor {
  return { ...matrix, shape: matrix.shape.toReversed(), isColumnMajor: !matrix.isColumnMajor };
}

export function heldTensor(values: Float32Array, shape: readonly number[] = [values.length]): StoredTensor {
  return { place: { bytes: new Uint8Array(values.buffer, values.byteOffset, values.byteLength) }, type: "F32", shape };
}

export function readPlace(place: Place, length: number): Buffer {
  if ("bytes" in place) return Buffer.from(place.bytes.buffer, place.bytes.byteOffset, length);
  const bytes = Buffer.alloc(length);
  const descriptor = openSync(place.file, "r");
  try {
    if (readSync(descriptor, bytes, 0, length, place.offset) < length) throw new Error(`${place.file} is cut short.`);
    return bytes;
  } finally {
    closeSync(descriptor);
  }
}
