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
export function compact(numbers: readonly number[]): WholeNumbers {
  const largest = numbers.reduce((most, number) => Math.max(most, number), 0);
  return new (largest < 2 ** 8 ? Uint8Array : largest < 2 ** 16 ? Uint16Array : Uint32Array)(numbers);
}

/** A feature fires where its activation is above 0. */
export function computePeaks(rows: readonly Row[], positions: readonly number[]): Peaks {
  const found = new Map<number, { index: number; activation: number; position: number; count: number }>();
  for (const position of positions) {
    const { featureIndices, featureValues } = rows[position];
    for (let at = 0; at < featureIndices.length; at++) {
      const [index, activation] = [featureIndices[at], featureValues[at]];
      if (activation <= 0) continue;
      const peak = found.get(index) ?? { index, activation, position, count: 0 };
      if (peak.count++ === 0) found.set(index, peak);
      if (activation > peak.activation) [peak.activation, peak.position] = [activation, position];
    }
  }
  const peaks = [...found.values()].sort((a, b) => a.index - b.index);
  return {
    features: compact(peaks.map(({ index }) => index)),
    activations: new Float32Array(peaks.map(({ activation }) => activation)),
    positions: compact(peaks.map(({ position }) => position)),
    counts: compact(peaks.map(({ count }) => count)),
    tokens: positions.length,
  };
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
