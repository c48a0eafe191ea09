/** [rows, width], row by row. It is plain data, so it can cross to another thread. */
export interface Matrix {
  readonly rows: number;
  readonly width: number;
  readonly values: Float32Array;
  /** Null where every value is held. Else row r's values lie from `offsets[r]` up to `offsets[r + 1]`. */
  readonly sparse: { readonly offsets: Uint32Array; readonly columns: Uint32Array } | null;
}

export function denseRow(values: ArrayLike<number>): Matrix {
  return { rows: 1, width: values.length, values: Float32Array.from(values), sparse: null };
}

export function sparseRow(width: number, columns: ArrayLike<number>, values: ArrayLike<number>): Matrix {
  const sparse = { offsets: Uint32Array.of(0, columns.length), columns: Uint32Array.from(columns) };
  return { rows: 1, width, values: Float32Array.from(values), sparse };
}

/** Fitting spends its time here and in {@link addRow}. Four sums side by side do not wait for each other. */
export function dotRow({ width, values, sparse }: Matrix, row: number, weights: Float64Array): number {
  let a = 0;
  let b = 0;
  let c = 0;
  let d = 0;
  if (sparse) {
    const { columns, offsets } = sparse;
    const end = offsets[row + 1] | 0;
    let at = offsets[row] | 0;
    for (; at + 3 < end; at += 4) {
      a += values[at] * weights[columns[at]];
      b += values[at + 1] * weights[columns[at + 1]];
      c += values[at + 2] * weights[columns[at + 2]];
      d += values[at + 3] * weights[columns[at + 3]];
    }
    for (; at < end; at++) a += values[at] * weights[columns[at]];
  } else {
    let at = row * width;
    let column = 0;
    for (; column + 3 < width; column += 4, at += 4) {
      a += values[at] * weights[column];
      b += values[at + 1] * weights[column + 1];
      c += values[at + 2] * weights[column + 2];
      d += values[at + 3] * weights[column + 3];
    }
    for (; column < width; column++, at++) a += values[at] * weights[column];
  }
  return a + b + c + d;
}

/** into += scale × the row */
export function addRow({ width, values, sparse }: Matrix, row: number, scale: number, into: Float64Array): void {
  if (sparse) {
    const { columns, offsets } = sparse;
    const end = offsets[row + 1] | 0;
    for (let at = offsets[row] | 0; at < end; at++) into[columns[at]] += scale * values[at];
  } else {
    let at = row * width;
    let column = 0;
    for (; column + 3 < width; column += 4, at += 4) {
      into[column] += scale * values[at];
      into[column + 1] += scale * values[at + 1];
      into[column + 2] += scale * values[at + 2];
      into[column + 3] += scale * values[at + 3];
    }
    for (; column < width; column++, at++) into[column] += scale * values[at];
  }
}

/** The mean row. Each matrix counts the same, however many rows it has. */
export function meanRow(matrices: readonly Matrix[], width: number): Float64Array {
  const total = new Float64Array(width);
  for (const matrix of matrices)
    for (let row = 0; row < matrix.rows; row++) addRow(matrix, row, 1 / matrix.rows, total);
  return total.map((value) => value / matrices.length);
}

/** Each column's standard deviation about its mean, with the matrices counted as in {@link meanRow}. */
export function deviations(matrices: readonly Matrix[], means: Float64Array): Float64Array {
  const squares = new Float64Array(means.length);
  const held = new Float64Array(means.length);
  for (const { rows, width, values, sparse } of matrices) {
    for (let at = 0; at < values.length; at++) {
      const column = sparse ? sparse.columns[at] : at % width;
      const distance = values[at] - means[column];
      squares[column] += (distance * distance) / rows;
      held[column] += 1 / rows;
    }
  }
  return squares.map((square, column) => {
    const zeros = Math.max(0, matrices.length - held[column]);
    return Math.sqrt((square + zeros * means[column] ** 2) / matrices.length);
  });
}

/** Returns a function that cuts a sparse matrix down to some of its columns, which keep their order in the list. */
export function columnPicker(width: number, chosen: readonly number[]): (matrix: Matrix) => Matrix {
  const places = new Int32Array(width).fill(-1);
  chosen.forEach((column, place) => (places[column] = place));
  return ({ rows, values, sparse }) => {
    if (!sparse) throw new Error("Columns are picked only from sparse matrices.");
    const offsets = new Uint32Array(rows + 1);
    const [columns, kept] = [new Uint32Array(values.length), new Float32Array(values.length)];
    let count = 0;
    for (let row = 0; row < rows; offsets[++row] = count) {
      for (let at = sparse.offsets[row]; at < sparse.offsets[row + 1]; at++) {
        const place = places[sparse.columns[at]];
        if (place < 0) continue;
        columns[count] = place;
        kept[count++] = values[at];
      }
    }
    const picked = { offsets, columns: columns.slice(0, count) };
    return { rows, width: chosen.length, values: kept.slice(0, count), sparse: picked };
  };
}

/** A vector with each of some values in its column, and 0 elsewhere. */
export function scatter(values: ArrayLike<number>, columns: readonly number[], width: number): Float64Array {
  const vector = new Float64Array(width);
  columns.forEach((column, at) => (vector[column] = values[at]));
  return vector;
}
