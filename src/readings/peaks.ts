import type { Row } from "./rows";

export type WholeNumbers = Uint8Array | Uint16Array | Uint32Array;

/** For each feature that fires on some tokens of a trace, by ascending index: how strongly at most, where, and how often. */
export interface Peaks {
  readonly features: WholeNumbers;
  readonly activations: Float32Array;
  /** The first token at which it is that strong. */
  readonly positions: WholeNumbers;
  readonly counts: WholeNumbers;
  /** How many tokens were looked at. */
  readonly tokens: number;
}

export interface Peak {
  readonly index: number;
  readonly activation: number;
  readonly position: number;
  /** On how many tokens the feature fires. */
  readonly count: number;
}

/** Most of an index is these lists, so they take no more room than their largest number needs. */
export function compact(numbers: readonly number[] | Uint32Array): WholeNumbers {
  let largest = 0;
  for (const number of numbers) largest = Math.max(largest, number);
  return new (largest < 2 ** 8 ? Uint8Array : largest < 2 ** 16 ? Uint16Array : Uint32Array)(numbers);
}

/** By feature. It is kept from trace to trace, and each use leaves its counts at 0: a `Map` would take five times as long. */
let tally = createTally(0);

function createTally(features: number) {
  return {
    counts: new Uint32Array(features),
    activations: new Float32Array(features),
    positions: new Uint32Array(features),
  };
}

/** A feature fires where its activation is above 0. */
export function computePeaks(rows: readonly Row[], tokens: readonly number[]): Peaks {
  const { counts, activations, positions } = tally;
  const found: number[] = [];
  for (const position of tokens) {
    const { featureIndices, featureValues } = rows[position];
    for (let at = 0; at < featureIndices.length; at++) {
      const index = featureIndices[at];
      if (index >= counts.length) {
        tally = createTally(2 * index + 1);
        return computePeaks(rows, tokens);
      }
      if (featureValues[at] <= 0) continue;
      if (counts[index]++ === 0) found.push(index);
      else if (featureValues[at] <= activations[index]) continue;
      activations[index] = featureValues[at];
      positions[index] = position;
    }
  }
  const features = Uint32Array.from(found).sort();
  const peaks = {
    features: compact(features),
    activations: new Float32Array(features.length).map((_, at) => activations[features[at]]),
    positions: compact(features.map((index) => positions[index])),
    counts: compact(features.map((index) => counts[index])),
    tokens: tokens.length,
  };
  for (const index of found) counts[index] = 0;
  return peaks;
}

/** By binary search. */
export function countBelow(ascending: WholeNumbers, limit: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (ascending[middle] < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Undefined where the feature does not fire. */
export function findPeak(peaks: Peaks, feature: number): Peak | undefined {
  const at = countBelow(peaks.features, feature);
  return peaks.features[at] === feature ? peakAt(peaks, at) : undefined;
}

export function strongestFirst(peaks: Peaks): Peak[] {
  return Array.from(peaks.features, (_, at) => peakAt(peaks, at)).sort((a, b) => b.activation - a.activation);
}

function peakAt({ features, activations, positions, counts }: Peaks, at: number): Peak {
  return { index: features[at], activation: activations[at], position: positions[at], count: counts[at] };
}
