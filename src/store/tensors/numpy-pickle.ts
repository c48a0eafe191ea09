/** What the names of NumPy and joblib stand for in a pickle. */
import * as z from "zod";
import { columnMajorStrides, rowMajorStrides, unpackExactly } from "./entry";
import { NUMPY_DTYPES } from "./npz";
import type { Rest } from "./pickle";
import { valueCount } from "./tensor";

/** What Python would have made an object from. */
export class PythonObject {
  state: unknown;

  constructor(
    readonly type: string,
    readonly args: readonly unknown[],
  ) {}

  attribute(name: string): unknown {
    return this.state instanceof Map ? (this.state.get(name) as unknown) : undefined;
  }
}

export class NumpyArray {
  shape: readonly number[] = [0];
  /** Row by row. Undefined for a type that is neither number, truth value, string nor object. */
  values?: readonly unknown[];
}

const ARRAY_MAKERS = /^(numpy\._?core\.multiarray\._reconstruct|joblib\.numpy_pickle\.NumpyArrayWrapper)$/;
const FROM_BUFFER = /^numpy\._?core\.numeric\._frombuffer$/;
const SCALAR = /^numpy\._?core\.multiarray\.scalar$/;

const dtypeSchema = z
  .object({ args: z.tuple([z.string()], z.unknown()), state: z.tuple([z.unknown(), z.string()], z.unknown()) })
  .transform(({ args: [kind], state: [, byteOrder] }) => byteOrder + kind);
const shapeSchema = z.array(z.int().nonnegative());
const bytesSchema = z.instanceof(Buffer);
const orderSchema = z.enum(["C", "F"]).transform((order) => order === "F");
const stateSchema = z.tuple([z.literal(1), shapeSchema, dtypeSchema, z.boolean(), z.unknown()]);
const bufferSchema = z.tuple([bytesSchema, dtypeSchema, shapeSchema, orderSchema]);

interface Layout {
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly isColumnMajor: boolean;
}

export function isOfNumpy(name: string): boolean {
  return name.startsWith("numpy.") || ARRAY_MAKERS.test(name);
}

export function buildNumpyArray(array: NumpyArray, state: unknown, rest: Rest): void {
  Object.assign(array, state instanceof Map ? joblibArray(state, rest) : pickledArray(state));
}

export function callNumpy(type: string, args: unknown[]): unknown {
  if (ARRAY_MAKERS.test(type)) return new NumpyArray();
  if (FROM_BUFFER.test(type)) {
    const [bytes, dtype, shape, isColumnMajor] = bufferSchema.parse(args);
    return Object.assign(new NumpyArray(), { shape, values: decodeValues(bytes, { dtype, shape, isColumnMajor }) });
  }
  if (SCALAR.test(type)) {
    const [dtype, bytes] = z.tuple([dtypeSchema, bytesSchema]).parse(args);
    return decodeValues(bytes, { dtype, shape: [], isColumnMajor: false })?.[0];
  }
  return new PythonObject(type, args);
}

function pickledArray(state: unknown): NumpyArray {
  const [, shape, dtype, isColumnMajor, data] = stateSchema.parse(state);
  const values = Array.isArray(data) ? data : decodeValues(bytesSchema.parse(data), { dtype, shape, isColumnMajor });
  return { shape, values };
}

/** joblib pickles a description of an array, and writes the values after it. */
function joblibArray(state: Map<unknown, unknown>, rest: Rest): NumpyArray {
  const [dtype, shape] = [dtypeSchema.parse(state.get("dtype")), shapeSchema.parse(state.get("shape"))];
  if (dtype.startsWith("|O")) return z.instanceof(NumpyArray).parse(rest.takePickle());
  if (state.get("numpy_array_alignment_bytes")) rest.take(rest.take(1)[0]);
  const bytes = rest.take(valueCount(shape) * bytesPerValue(dtype));
  return { shape, values: decodeValues(bytes, { dtype, shape, isColumnMajor: orderSchema.parse(state.get("order")) }) };
}

/** A type such as `<f8` ends in its bytes, but `<U8` in its UTF-32 characters. */
function bytesPerValue(dtype: string): number {
  return z.int().parse(Number(dtype.slice(2))) * (dtype[1] === "U" ? 4 : 1);
}

function decodeValues(bytes: Buffer, { dtype, shape, isColumnMajor }: Layout): unknown[] | undefined {
  const size = bytesPerValue(dtype);
  if (bytes.length !== valueCount(shape) * size) throw new Error("an array's bytes do not match its shape");
  const strides = isColumnMajor ? columnMajorStrides(shape) : rowMajorStrides(shape);
  const entry = { place: { bytes }, available: bytes.length, shape, strides };
  if (dtype === "|b1") return unpackExactly({ ...entry, dtype: "U8" }).map(Boolean);
  if (dtype.startsWith("<U") && shape.length <= 1 && size > 0)
    return Array.from({ length: valueCount(shape) }, (_, at) => utf32(bytes.subarray(at * size, (at + 1) * size)));
  const known = NUMPY_DTYPES.get(dtype);
  return known === undefined ? undefined : unpackExactly({ ...entry, dtype: known });
}

function utf32(bytes: Buffer): string {
  const characters = Array.from({ length: bytes.length / 4 }, (_, at) =>
    String.fromCodePoint(bytes.readUInt32LE(4 * at)),
  );
  return characters.join("").replace(/\0+$/, "");
}
