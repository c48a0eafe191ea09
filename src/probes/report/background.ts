import type { BackgroundRate, ScoredTrace } from "../../protocol/report";
import { computeRate } from "../../stats/rates";
import { auroc } from "../../stats/roc";
import { isFlagged } from "./figures";

/** @param sets Which of the report's sets are the background. */
export function computeBackgroundRate(
  scores: readonly ScoredTrace[],
  sets: readonly number[] = [],
): BackgroundRate | undefined {
  const own = scores.filter(({ set }) => sets.includes(set));
  const { rate, interval } = computeRate(
    own.map(isFlagged),
    own.map(({ group }) => group),
  );
  if (rate === null || interval === null) return undefined;
  const aurocWithout = auroc(scores.filter(({ set }) => !sets.includes(set)));
  return { traces: own.length, flagRate: rate, interval, aurocWithout };
}
