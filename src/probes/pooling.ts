import { getFeatureActivation, type Row, withFeatures } from "../readings/rows";
import type { Probe } from "./probe";
import type { Pooling } from "./probe-file";

export const WINDOW_TOKENS = 16;

type Readout = Pick<Probe, "weights" | "bias" | "input">;

/** Takes the scored tokens one by one, each with its own score, and gives the score of all so far. */
type Pool = (tokenScore: number, row: Row) => number;

/** A row as a probe reads it: with `shifts`, each feature that fires counts from its own threshold. */
export function adaptRow({ shifts }: Pick<Probe, "shifts">, row: Row): Row {
  if (!shifts) return row;
  const { featureIndices, featureValues } = row;
  const shifted = featureValues.map((value, at) => value - shifts[featureIndices[at]]);
  return withFeatures(row, featureIndices, shifted);
}

export function tokenScore({ weights, bias, input }: Readout, row: Row): number {
  let score = bias;
  if (input === "residual") {
    const { activations } = row;
    for (let index = 0; index < weights.length; index++) score += weights[index] * activations[index];
  } else {
    const { featureIndices, featureValues } = row;
    for (let at = 0; at < featureIndices.length; at++) score += weights[featureIndices[at]] * featureValues[at];
  }
  return score;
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

  max({ weights, bias, input }) {
    const maxima = new Float64Array(weights.length);
    let score = bias;
    /** The features that have been below zero on every token so far. Undefined before the first. */
    let negatives: number[] | undefined;
    const raise = (index: number, value: number) => {
      // Values can be negative, so the first token's are taken as they are.
      if (negatives && value <= maxima[index]) return;
      score += weights[index] * (value - maxima[index]);
      maxima[index] = value;
    };
    return (_, row) => {
      if (input === "residual") {
        row.activations.forEach((value, index) => raise(index, value));
        negatives = [];
      } else {
        const { featureIndices, featureValues } = row;
        featureIndices.forEach((index, at) => raise(index, featureValues[at]));
        for (const index of negatives ?? []) raise(index, getFeatureActivation(row, index));
        negatives = (negatives ?? [...featureIndices]).filter((index) => maxima[index] < 0);
      }
      return score;
    };
  },
};
