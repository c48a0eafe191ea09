import { setImmediate } from "node:timers/promises";
import { getKind, skip } from "../../store/tensors/entry";
import { readPlace, type StoredTensor } from "../../store/tensors/tensor";

/** A matrix that lies column by column has to be gone through whole, so other work gets a turn after this many. */
const COLUMNS_AT_A_TIME = 64;

/** Some rows of a matrix that may be far too large to hold. A vector counts as one row. */
export async function readRows(matrix: StoredTensor, rows: readonly number[]): Promise<Float64Array[]> {
  const [height, width] = matrix.shape.length === 1 ? [1, matrix.shape[0]] : matrix.shape;
  if (!matrix.isColumnMajor)
    return rows.map((row) => {
      const valueAt = readLine(matrix, row, width);
      return new Float64Array(width).map((_, column) => valueAt(column));
    });

  const found = rows.map(() => new Float64Array(width));
  for (let column = 0; column < width; column++) {
    if (column % COLUMNS_AT_A_TIME === 0) await setImmediate();
    const valueAt = readLine(matrix, column, height);
    rows.forEach((row, at) => (found[at][column] = valueAt(row)));
  }
  return found;
}

/** One run of values that lie side by side in the file. */
function readLine({ place, type }: StoredTensor, line: number, length: number): (index: number) => number {
  const kind = getKind(type);
  if (!kind) throw new Error(`Cannot read ${type}.`);
  const bytes = readPlace(skip(place, line * length * kind.bytes), length * kind.bytes);
  return (index) => kind.read(bytes, index * kind.bytes);
}
