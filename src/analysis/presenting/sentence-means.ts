import type { Curve } from "../../probes/curve";
import { listPositions, splitSentences } from "../../readings/sentences";
import { mean } from "../../stats/summary";
import type { TraceAnalysis } from "../trace-analysis";

/** Sentences' means lie closer together than their tokens do, so they get this share of a probe's colour scale. */
export const SENTENCE_SCALE = 0.5;

/**
 * For each scored token of the sentences that reach to `from` or beyond, the mean contribution in its sentence so far.
 * @returns Those, and where the first of these sentences starts.
 */
export function averageSentences({ input, rows }: TraceAnalysis, curve: Curve, from: number) {
  const sentences = splitSentences(input).filter(({ first, last }) => last >= from && first < rows.length);
  const means = new Map<number, number>();
  for (const sentence of sentences) {
    const points = listPositions(sentence).flatMap((position) => curve.at(position) ?? []);
    const average = mean(points.map(({ contribution }) => contribution));
    for (const { position } of points) means.set(position, average);
  }
  return { means, start: sentences.at(0)?.first ?? from };
}
