/** Where features fire in some traces: what passages, word features and usual rates are worked out from. */
import { compact, countBelow, type WholeNumbers } from "../../readings/peaks";
import type { TraceAnalysis } from "../trace-analysis";

/** A trace's own tokens, without the chat template and attention sinks, and the firings on them. */
export interface TraceFirings {
  /** Joined, they give the turns' text. A token that only completes the character of the one before is empty. */
  readonly tokens: readonly string[];
  /** For each token. */
  readonly turns: WholeNumbers;
  /** For each firing, by ascending feature and then token. `positions` count in `tokens`. */
  readonly features: WholeNumbers;
  readonly positions: WholeNumbers;
  readonly activations: Float32Array;
}

export type Firings = Pick<TraceFirings, "positions" | "activations">;

/**
 * Takes about 8 bytes for each firing, so that a whole file can be held where its readings could not.
 * @param wanted The features to keep. By default all.
 */
export function collectFirings(analysis: TraceAnalysis, wanted?: ReadonlySet<number>): TraceFirings {
  const [tokens, turns]: [string[], number[]] = [[], []];
  const firings: { feature: number; position: number; activation: number }[] = [];
  let end = 0;
  analysis.rows.forEach(({ featureIndices, featureValues }, at) => {
    const { place, span } = analysis.input.tokens[at];
    if (!place || !analysis.isOrdinary(at)) return;
    featureIndices.forEach((feature, rank) => {
      if (featureValues[rank] > 0 && (wanted?.has(feature) ?? true))
        firings.push({ feature, position: tokens.length, activation: featureValues[rank] });
    });
    tokens.push(analysis.input.text.slice(Math.max(end, span.start), span.end));
    turns.push(place.turn);
    end = span.end;
  });
  firings.sort((first, second) => first.feature - second.feature);
  return {
    tokens,
    turns: compact(turns),
    features: compact(firings.map(({ feature }) => feature)),
    positions: compact(firings.map(({ position }) => position)),
    activations: Float32Array.from(firings, ({ activation }) => activation),
  };
}

/** One feature's, in the order of the tokens. */
export function findFirings({ features, positions, activations }: TraceFirings, feature: number): Firings {
  const [start, end] = [countBelow(features, feature), countBelow(features, feature + 1)];
  return { positions: positions.subarray(start, end), activations: activations.subarray(start, end) };
}
