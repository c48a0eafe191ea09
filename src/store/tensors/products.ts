/** Each row of a matrix times a vector, for a matrix that may be far too large to hold. */
import type { TaskContext } from "../progress";
import { getKind, skip } from "./entry";
import { BYTES_PER_VALUE, type FloatType, readPlace, type StoredTensor } from "./tensor";

export interface RowValue {
  readonly row: number;
  readonly value: number;
}

interface ProductInput {
  readonly matrix: StoredTensor;
  readonly vector: Float64Array;
  /** How many rows to give. */
  readonly count: number;
}

const VALUES_AT_A_TIME = 1 << 20;

/** The rows with the highest and the lowest products, each minus the mean of all. */
export function extremeRows({ matrix, vector, count }: ProductInput, task: TaskContext = {}) {
  const { products } = multiply(matrix, vector, task);
  const mean = products.reduce((sum, product) => sum + product) / products.length;
  const rows = highestFirst(products.map((product) => product - mean));
  return { highest: rows.slice(0, count), lowest: rows.slice(-count).reverse() };
}

/** The rows with the highest cosines. A row of zeros has no direction, and is passed over. */
export function nearestRows({ matrix, vector, count }: ProductInput, task: TaskContext = {}): RowValue[] {
  const { products, squares } = multiply(matrix, vector, task);
  const square = vector.reduce((sum, value) => sum + value * value, 0);
  return highestFirst(products.map((product, row) => product / Math.sqrt(squares[row] * square))).slice(0, count);
}

/** Each row's product, and its squared length. */
export function multiplyRows({ matrix, vector }: Omit<ProductInput, "count">, task: TaskContext = {}) {
  return multiply(matrix, vector, task);
}

function highestFirst(values: Float64Array): RowValue[] {
  return Array.from(values, (value, row) => ({ row, value }))
    .filter(({ value }) => !Number.isNaN(value))
    .sort((a, b) => b.value - a.value);
}

function multiply(
  { place, type, shape, isColumnMajor }: StoredTensor,
  vector: Float64Array,
  { onProgress }: TaskContext,
) {
  const [products, squares] = [new Float64Array(shape[0]), new Float64Array(shape[0])];
  const [lines, length] = isColumnMajor ? shape.toReversed() : shape;
  const [lineBytes, step] = [length * BYTES_PER_VALUE[type], Math.ceil(VALUES_AT_A_TIME / length)];
  const convert = getConverter(type);
  for (let first = 0; first < lines; first += step) {
    onProgress?.({ title: "Reading weights", done: first, total: lines });
    const end = Math.min(first + step, lines);
    const values = convert(readPlace(skip(place, first * lineBytes), (end - first) * lineBytes));
    for (let line = first, at = 0; line < end; line++) {
      for (let within = 0; within < length; within++, at++) {
        const row = isColumnMajor ? within : line;
        products[row] += values[at] * vector[isColumnMajor ? line : within];
        squares[row] += values[at] * values[at];
      }
    }
  }
  return { products, squares };
}

/** A 16-bit value is looked up in a table of them all. The bytes are copied, as they may start anywhere. */
function getConverter(type: FloatType): (bytes: Buffer) => Float32Array {
  if (type === "F32") return (bytes) => new Float32Array(new Uint8Array(bytes).buffer);
  const all = Buffer.from(new Uint16Array(2 ** 16).map((_, bits) => bits).buffer);
  const table = new Float32Array(2 ** 16).map((_, bits) => getKind(type)?.read(all, 2 * bits) ?? NaN);
  return (bytes) => {
    const halves = new Uint16Array(new Uint8Array(bytes).buffer);
    const values = new Float32Array(halves.length);
    for (let at = 0; at < halves.length; at++) values[at] = table[halves[at]];
    return values;
  };
}
