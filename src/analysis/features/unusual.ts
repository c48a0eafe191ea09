/** Which features fire more often in some tokens than they usually do. */
import type { Lens } from "../../lenses/lens";
import type { FeatureIndex } from "../../readings/feature-index";
import { type Peak, type Peaks, strongestFirst } from "../../readings/peaks";

/** The share of tokens on which each feature usually fires. */
export type UsualRates = (feature: number) => number;

export interface UnusualPeak extends Peak {
  /** On how many tokens it would fire at its usual rate. */
  readonly expected: number;
}

/** A feature that was never seen to fire is taken to be this rare. */
const LOWEST_RATE = 1e-5;
const TRACES = { fewest: 5, most: 500 };

/** Undefined where the SAE's notes have no rates. */
export function getNotedRates({ featureNotes }: Lens): UsualRates | undefined {
  return featureNotes.some(({ rate }) => rate !== undefined) ? (feature) => featureNotes[feature].rate ?? 0 : undefined;
}

/** Over the scored tokens of the traces that have been read. Undefined where those are too few. */
export function measureRates(index: FeatureIndex): UsualRates | undefined {
  const firings = new Map<number, number>();
  let [traces, tokens] = [0, 0];
  for (let trace = 0; trace < index.length && traces < TRACES.most; trace++) {
    const peaks = index.at(trace)?.scored;
    if (!peaks?.tokens) continue;
    [traces, tokens] = [traces + 1, tokens + peaks.tokens];
    peaks.features.forEach((feature, at) => firings.set(feature, (firings.get(feature) ?? 0) + peaks.counts[at]));
  }
  return traces < TRACES.fewest ? undefined : (feature) => (firings.get(feature) ?? 0) / tokens;
}

/**
 * Those that fire more often than usual, by the Poisson deviance of their counts. The plain ratio would put first any rare
 * feature that fires once.
 */
export function rankByUnusualness(peaks: Peaks, rates: UsualRates): UnusualPeak[] {
  const deviance = ({ count, expected }: UnusualPeak) => count * Math.log(count / expected) - (count - expected);
  return strongestFirst(peaks)
    .map((peak) => ({ ...peak, expected: peaks.tokens * Math.max(rates(peak.index), LOWEST_RATE) }))
    .filter(({ count, expected }) => count > expected)
    .sort((first, second) => deviance(second) - deviance(first));
}
