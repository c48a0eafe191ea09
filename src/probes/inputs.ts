/** A trace's scored rows, in the form that fitting takes. */
import type { Row } from "../readings/rows";
import { denseRow, type Matrix, sparseRow } from "../stats/matrix";
import { adaptRow, type InputSource, listTurnRuns, poolRows, WINDOW_TOKENS } from "./pooling";
import type { Probe } from "./probe";
import type { Pooling } from "./probe-file";

export interface InputRule extends InputSource, Pick<Probe, "pooling" | "shifts" | "window"> {
  readonly width: number;
}

/** Some of a reading's rows, with the turn of each. */
export interface ScoredRows {
  readonly rows: readonly Row[];
  readonly turns: readonly number[];
}

/** Whether a pooling picks among the tokens' scores. The others pool the inputs, which can be done before any fit. */
export function needsTokens(pooling: Pooling): pooling is "peak" | "window" | "attention" {
  return pooling === "peak" || pooling === "window" || pooling === "attention";
}

/** How many rows of an input are scored together. */
export function getPoolingSpan({ pooling, window = WINDOW_TOKENS }: Pick<InputRule, "pooling" | "window">): number {
  return pooling === "window" || pooling === "attention" ? window : 1;
}

/** One pooled row, or a row for each turn or token. A probe's best run of {@link getPoolingSpan} rows in it is the end of its curve. */
export function buildProbeInput({ rows: scoredRows, turns }: ScoredRows, rule: InputRule): Matrix {
  const { input, pooling, width, hookIndex = 0 } = rule;
  const rows = input === "residual" ? scoredRows : scoredRows.map((row) => adaptRow(rule, row));
  const pool = (some: readonly Row[], by: "mean" | "max" | "last") => {
    const pooled = poolRows(some, { input, pooling: by, width, hookIndex });
    return input === "residual" ? denseRow(pooled) : dropZeros(pooled);
  };
  if (pooling === "turn") {
    const means = listTurnRuns(turns).map(([start, end]) => pool(rows.slice(start, end), "mean"));
    return stackRows(
      means.map(({ values, sparse }) => ({ values, columns: sparse?.columns })),
      width,
      ArrayBuffer,
    );
  }
  if (!needsTokens(pooling)) return pool(rows, pooling);
  const tokens = rows.map((row) =>
    input === "residual"
      ? { values: row.atHooks[hookIndex] }
      : { values: row.featureValues, columns: row.featureIndices },
  );
  // Every token of a dataset is too much to copy for the thread that fits.
  return stackRows(tokens, width, SharedArrayBuffer);
}

function stackRows(
  rows: readonly { readonly values: Float32Array; readonly columns?: Uint32Array }[],
  width: number,
  Memory: new (bytes: number) => ArrayBufferLike,
): Matrix {
  const offsets = new Uint32Array(rows.length + 1);
  rows.forEach(({ values }, row) => (offsets[row + 1] = offsets[row] + values.length));
  const bytes = Float32Array.BYTES_PER_ELEMENT * offsets[rows.length];
  const values = new Float32Array(new Memory(bytes));
  const columns = rows[0].columns && new Uint32Array(new Memory(bytes));
  rows.forEach((row, at) => {
    values.set(row.values, offsets[at]);
    if (row.columns) columns?.set(row.columns, offsets[at]);
  });
  return { rows: rows.length, width, values, sparse: columns ? { offsets, columns } : null };
}

function dropZeros(values: Float64Array): Matrix {
  const columns: number[] = [];
  for (let index = 0; index < values.length; index++) if (values[index] !== 0) columns.push(index);
  return sparseRow(
    values.length,
    columns,
    columns.map((index) => values[index]),
  );
}
