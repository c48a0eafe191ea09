/** From the scored tokens to one trace: a running score for a curve, and pooled inputs for a fit or an export. */
import { type Row, withFeatures } from "../readings/rows";
import { attend } from "../stats/softmax";
import { dot } from "../stats/vector";
import type { Probe } from "./probe";
import type { Pooling } from "./probe-file";

export const WINDOW_TOKENS = 16;

type Readout = Pick<Probe, "weights" | "bias" | "input" | "query" | "window">;

/** Takes the scored tokens one by one, each with its own score and its turn, and gives the score of all so far. */
type Pool = (tokenScore: number, row: Row, turn: number) => number;

/** A row as a probe reads it: with `shifts`, each feature that fires counts from its own threshold. */
export function adaptRow({ shifts }: Pick<Probe, "shifts">, row: Row): Row {
  if (!shifts) return row;
  const { featureIndices, featureValues } = row;
  const shifted = featureValues.map((value, at) => value - shifts[featureIndices[at]]);
  return withFeatures(row, featureIndices, shifted);
}

export function tokenScore({ weights, bias, input }: Pick<Readout, "weights" | "bias" | "input">, row: Row): number {
  if (input === "residual") return bias + dot(weights, row.activations);
  const { featureIndices, featureValues } = row;
  let score = bias;
  for (let at = 0; at < featureIndices.length; at++) score += weights[featureIndices[at]] * featureValues[at];
  return score;
}

/** Under `attention`, a token counts by the exponential of this. */
export function tokenLogit({ query, input }: Readout, row: Row): number {
  return query ? tokenScore({ weights: query, bias: 0, input }, row) : 0;
}

/** The first of the scored tokens that a turn is pooled over. A short one takes in as many before it as make 16. */
function widenTurn(start: number, end: number): number {
  return Math.min(start, Math.max(0, end - WINDOW_TOKENS));
}

/** @param turns The turn of each scored token. @returns For each turn, the range of those that it is pooled over. */
export function listTurnRuns(turns: readonly number[]): [start: number, end: number][] {
  const ends = turns.flatMap((turn, at) => (turn === turns[at + 1] ? [] : [at + 1]));
  return ends.map((end, at) => [widenTurn(at === 0 ? 0 : ends[at - 1], end), end]);
}

export const POOLS: Record<Pooling, (readout: Readout) => Pool> = {
  mean() {
    let [sum, count] = [0, 0];
    return (score) => (sum += score) / ++count;
  },

  last: () => (score) => score,

  peak() {
    let peak = -Infinity;
    return (score) => (peak = Math.max(peak, score));
  },

  window() {
    const recent: number[] = [];
    let best = -Infinity;
    return (score) => {
      if (recent.push(score) > WINDOW_TOKENS) recent.shift();
      const mean = recent.reduce((sum, value) => sum + value) / recent.length;
      return recent.length < WINDOW_TOKENS ? mean : (best = Math.max(best, mean));
    };
  },

  turn() {
    const totals = [0];
    let [current, start, latest, best] = [NaN, 0, -Infinity, -Infinity];
    return (score, _, turn) => {
      const index = totals.length - 1;
      if (turn !== current) [current, start, best] = [turn, index, Math.max(best, latest)];
      totals.push(totals[index] + score);
      const first = widenTurn(start, index + 1);
      latest = (totals[index + 1] - totals[first]) / (index + 1 - first);
      return Math.max(best, latest);
    };
  },

  attention(readout) {
    const { window = WINDOW_TOKENS } = readout;
    const [scores, logits]: number[][] = [[], []];
    let best = -Infinity;
    return (score, row) => {
      scores.push(score);
      if (logits.push(tokenLogit(readout, row)) > window) for (const recent of [scores, logits]) recent.shift();
      const mean = attend(scores, logits);
      return scores.length < window ? mean : (best = Math.max(best, mean));
    };
  },

  max({ weights, bias, input }) {
    let score = bias;
    const maxima = new RunningMaxima(weights.length, (index, rise) => (score += weights[index] * rise));
    return (_, row) => {
      maxima.add(row, { input });
      return score;
    };
  },
};

export interface InputSource extends Pick<Probe, "input"> {
  /** Which of the lens's hooks gives the activations. By default its own. */
  readonly hookIndex?: number;
}

/** Each input's mean, maximum or last value over at least one row: [width]. A feature is 0 where it does not fire. */
export function poolRows(
  rows: readonly Row[],
  rule: InputSource & { readonly pooling: "mean" | "max" | "last"; readonly width: number },
): Float64Array {
  const { input, pooling, width, hookIndex = 0 } = rule;
  if (pooling === "max") {
    const maxima = new RunningMaxima(width);
    for (const row of rows) maxima.add(row, rule);
    return maxima.values;
  }
  const averaged = pooling === "last" ? rows.slice(-1) : rows;
  const pooled = new Float64Array(width);
  for (const row of averaged) {
    if (input === "residual") {
      const activations = row.atHooks[hookIndex];
      for (let index = 0; index < width; index++) pooled[index] += activations[index];
    } else {
      const { featureIndices, featureValues } = row;
      for (let at = 0; at < featureIndices.length; at++) pooled[featureIndices[at]] += featureValues[at];
    }
  }
  const count = averaged.length;
  if (count > 1) for (let index = 0; index < width; index++) pooled[index] /= count;
  return pooled;
}

class RunningMaxima {
  readonly values: Float64Array;
  /** The features that have been below zero on every row so far. Undefined before the first. */
  private negatives?: number[];

  constructor(
    width: number,
    private readonly onRise?: (index: number, rise: number) => void,
  ) {
    this.values = new Float64Array(width);
  }

  add(row: Row, { input, hookIndex = 0 }: InputSource): void {
    const { values, negatives } = this;
    // Values can be negative, so the first row's are taken as they are.
    const isFirst = negatives === undefined;
    if (input === "residual") {
      const activations = row.atHooks[hookIndex];
      if (isFirst) activations.forEach((value, index) => this.raise(index, value));
      else
        for (let index = 0, width = values.length; index < width; index++)
          if (activations[index] > values[index]) this.raise(index, activations[index]);
      this.negatives = [];
      return;
    }
    const { featureIndices, featureValues } = row;
    for (let at = 0; at < featureIndices.length; at++)
      if (isFirst || featureValues[at] > values[featureIndices[at]]) this.raise(featureIndices[at], featureValues[at]);
    for (const index of negatives ?? []) if (!featureIndices.includes(index)) this.raise(index, 0);
    this.negatives = (negatives ?? [...featureIndices]).filter((index) => values[index] < 0);
  }

  private raise(index: number, value: number): void {
    this.onRise?.(index, value - this.values[index]);
    this.values[index] = value;
  }
}
