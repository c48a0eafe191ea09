import { strongestFirst } from "../readings/peaks";
import type { Trace } from "../traces/trace";
import { scoredPeaks } from "./features/trace-peaks";
import type { TraceAnalysis } from "./trace-analysis";

/**
 * The whole of an analysis as plain data. Scripts rely on these fields: docs/command-line.md lists them.
 * @param top How many features to list for each token; 0 for all that fire.
 */
export function buildInspection({ id, label }: Trace, analysis: TraceAnalysis, top: number) {
  const { text, tokens, replaced } = analysis.input;
  const descriptions: Partial<Record<number, { text: string; source: string; score: number | null }>> = {};
  return {
    id,
    label,
    text,
    tokens: tokens.map((token, position) => {
      const { featureIndices, featureValues } = analysis.rows[position];
      const listed = featureIndices.subarray(0, top > 0 ? top : undefined);
      for (const index of listed) {
        const found = analysis.lens.descriptions.of(index);
        if (found) descriptions[index] ??= { text: found.text, source: found.source, score: found.score ?? null };
      }
      return {
        id: token.id,
        text: analysis.getText(position),
        ...token.span,
        turn: token.place?.turn ?? null,
        scored: analysis.isScored(position),
        scores: Object.fromEntries(
          analysis.curves.map((curve) => [curve.probe.name, curve.at(position)?.contribution ?? null]),
        ),
        features: Array.from(listed, (index, at) => [index, featureValues[at]]),
        ...analysis.predictions?.tokens[position],
      };
    }),
    descriptions,
    fit: analysis.fit ?? { l0: null, explainedVariance: null },
    probes: analysis.curves.map(({ probe, score, isFlagged, firstCrossing, points }) => ({
      name: probe.name,
      score,
      threshold: probe.threshold,
      flagged: isFlagged,
      transfer: probe.isTransfer,
      firstCrossing: firstCrossing ?? null,
      curve: points.map(({ value }) => value),
      ...((probe.roles ?? probe.tokens) && { positions: points.map(({ position }) => position) }),
    })),
    joins: analysis.joins,
    replaced,
    notices: analysis.notices,
  };
}

/** The features with the highest activation on any scored token, each with that token. */
export function strongestFeatures(analysis: TraceAnalysis, count: number) {
  return strongestFirst(scoredPeaks(analysis)).slice(0, count);
}
