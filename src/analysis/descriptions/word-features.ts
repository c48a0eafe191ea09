/** What is usual for a feature in some traces, and whether it merely restates a token. */
import type { FeatureNote } from "../../sae/descriptions/notes";
import { sum } from "../../stats/summary";
import { findFirings, type TraceFirings } from "./firings";

/** A word feature has over this share of its activation on one token, and fires on at least this share of that token. */
const WORD_FEATURE = { mass: 0.5, occurrences: 0.8 };
/** A rarer token says too little of whether its context matters. */
const FEWEST_OCCURRENCES = 5;

interface TokenFirings {
  readonly token: string;
  /** The sum of the activations. */
  mass: number;
  count: number;
}

/** The tokens on which a feature fires, the one with most of its activation first. */
export function rankTokens(traces: readonly TraceFirings[], feature: number): TokenFirings[] {
  const byToken = new Map<string, TokenFirings>();
  for (const trace of traces) {
    const { positions, activations } = findFirings(trace, feature);
    for (let at = 0; at < positions.length; at++) {
      const token = trace.tokens[positions[at]];
      const total = byToken.get(token) ?? { token, mass: 0, count: 0 };
      if (total.count++ === 0) byToken.set(token, total);
      total.mass += activations[at];
    }
  }
  return [...byToken.values()].sort((first, second) => second.mass - first.mass);
}

export type FeatureStatistics = Required<Pick<FeatureNote, "isWord" | "rate" | "mean">>;

/** Counts the tokens once, and returns a function that measures any feature. */
export function createFeatureMeter(traces: readonly TraceFirings[]): (feature: number) => FeatureStatistics {
  const occurrences = new Map<string, number>();
  for (const { tokens } of traces)
    for (const token of tokens) occurrences.set(token, (occurrences.get(token) ?? 0) + 1);
  const tokens = sum(occurrences.values());
  return (feature) => {
    const ranked = rankTokens(traces, feature);
    const top = ranked.at(0);
    if (!top) return { isWord: false, rate: 0, mean: 0 };
    const mass = sum(ranked.map((one) => one.mass));
    const seen = occurrences.get(top.token) ?? 0;
    return {
      isWord:
        top.mass > WORD_FEATURE.mass * mass &&
        top.count / seen >= WORD_FEATURE.occurrences &&
        seen >= FEWEST_OCCURRENCES,
      rate: sum(ranked.map(({ count }) => count)) / tokens,
      mean: mass / tokens,
    };
  };
}
