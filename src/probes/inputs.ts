/** A trace's scored rows, in the form that fitting takes. */
import type { Row } from "../readings/rows";
import { denseRow, type Matrix, sparseRow } from "../stats/matrix";
import { adaptRow, type InputSource, poolRows, WINDOW_TOKENS } from "./pooling";
import type { Probe } from "./probe";
import type { Pooling } from "./probe-file";

export interface InputRule extends InputSource, Pick<Probe, "pooling" | "shifts"> {
  readonly width: number;
}

/** Whether a pooling picks among the tokens' scores. The others pool the inputs, which can be done before any fit. */
export function needsTokens(pooling: Pooling): pooling is "peak" | "window" {
  return pooling === "peak" || pooling === "window";
}

/** How many rows of an input are scored together. */
export function getPoolingSpan(pooling: Pooling): number {
  return pooling === "window" ? WINDOW_TOKENS : 1;
}

/** One pooled row, or a row for each token. A probe's best run of {@link getPoolingSpan} rows in it is the end of its curve. */
export function buildProbeInput(scoredRows: readonly Row[], rule: InputRule): Matrix {
  const { input, pooling, width, hookIndex = 0 } = rule;
  const rows = input === "residual" ? scoredRows : scoredRows.map((row) => adaptRow(rule, row));
  if (!needsTokens(pooling)) {
    const pooled = poolRows(rows, { input, pooling, width, hookIndex });
    return input === "residual" ? denseRow(pooled) : dropZeros(pooled);
  }
  if (input === "residual") {
    const tokens = rows.map(({ atHooks }) => atHooks[hookIndex]);
    return { rows: rows.length, width, values: joined(Float32Array, tokens), sparse: null };
  }
  const offsets = new Uint32Array(rows.length + 1);
  rows.forEach(({ featureValues }, row) => (offsets[row + 1] = offsets[row] + featureValues.length));
  const values = joined(
    Float32Array,
    rows.map(({ featureValues }) => featureValues),
  );
  const columns = joined(
    Uint32Array,
    rows.map(({ featureIndices }) => featureIndices),
  );
  return { rows: rows.length, width, values, sparse: { offsets, columns } };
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

/** In shared memory: every token of a dataset is too much to copy for the thread that fits. */
function joined<Values extends Float32Array | Uint32Array>(
  Kind: new (buffer: SharedArrayBuffer) => Values,
  parts: readonly (Float32Array | Uint32Array)[],
): Values {
  const whole = new Kind(new SharedArrayBuffer(parts.reduce((bytes, { byteLength }) => bytes + byteLength, 0)));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}
