/** A trace's scored rows, in the form that fitting takes. */
import type { Row } from "../readings/rows";
import { denseRow, type Matrix, sparseRow } from "../stats/matrix";
import { adaptRow, WINDOW_TOKENS } from "./pooling";
import type { Probe } from "./probe";
import type { Pooling } from "./probe-file";

export interface InputRule extends Pick<Probe, "input" | "pooling" | "shifts"> {
  readonly width: number;
  /** Which of the lens's hooks gives the activations. By default its own. */
  readonly hookIndex?: number;
}

/** Whether a pooling picks among the tokens' scores. The others pool the inputs, which can be done before any fit. */
export function needsTokens(pooling: Pooling): boolean {
  return pooling === "peak" || pooling === "window";
}

/** How many rows of an input are scored together. */
export function getPoolingSpan(pooling: Pooling): number {
  return pooling === "window" ? WINDOW_TOKENS : 1;
}

/** One pooled row, or a row for each token. A probe's best run of {@link getPoolingSpan} rows in it is the end of its curve. */
export function buildProbeInput(scoredRows: readonly Row[], rule: InputRule): Matrix {
  const { input, pooling, width, hookIndex = 0 } = rule;
  const rows = pooling === "last" ? scoredRows.slice(-1) : scoredRows;
  if (input === "residual") {
    const tokens = rows.map(({ atHooks }) => atHooks[hookIndex]);
    if (!needsTokens(pooling)) return denseRow(poolActivations(tokens, pooling));
    return { rows: rows.length, width, values: joined(Float32Array, tokens), sparse: null };
  }
  const encoded = rows.map((row) => adaptRow(rule, row));
  if (!needsTokens(pooling)) return poolFeatures(encoded, pooling, width);
  const offsets = new Uint32Array(rows.length + 1);
  encoded.forEach(({ featureValues }, row) => (offsets[row + 1] = offsets[row] + featureValues.length));
  const values = joined(
    Float32Array,
    encoded.map(({ featureValues }) => featureValues),
  );
  const columns = joined(
    Uint32Array,
    encoded.map(({ featureIndices }) => featureIndices),
  );
  return { rows: rows.length, width, values, sparse: { offsets, columns } };
}

function poolActivations(tokens: readonly Float32Array[], pooling: Pooling): Float64Array {
  const pooled = Float64Array.from(tokens[0]);
  for (const values of tokens.slice(1)) {
    if (pooling === "max") for (let at = 0; at < pooled.length; at++) pooled[at] = Math.max(pooled[at], values[at]);
    else for (let at = 0; at < pooled.length; at++) pooled[at] += values[at];
  }
  return pooling === "max" ? pooled : pooled.map((total) => total / tokens.length);
}

function poolFeatures(rows: readonly Row[], pooling: Pooling, width: number): Matrix {
  const pooled = new Float64Array(width);
  const firings = new Uint32Array(width);
  for (const { featureIndices, featureValues } of rows) {
    for (let at = 0; at < featureIndices.length; at++) {
      const index = featureIndices[at];
      if (pooling !== "max") pooled[index] += featureValues[at] / rows.length;
      else if (firings[index]++ === 0 || featureValues[at] > pooled[index]) pooled[index] = featureValues[at];
    }
  }
  const columns: number[] = [];
  for (let index = 0; index < width; index++) {
    // A feature is 0 where it does not fire, which is above any negative value.
    const isOutdone = pooling === "max" && pooled[index] < 0 && firings[index] < rows.length;
    if (pooled[index] !== 0 && !isOutdone) columns.push(index);
  }
  return sparseRow(
    width,
    columns,
    columns.map((index) => pooled[index]),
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
