/** 95 % intervals of AUROCs. test/stats/coverage.test.ts holds them to their 95 % by simulation. */
import type { Estimate, Interval } from "../protocol/report";
import { Random } from "./random";
import { studentQuantile, Z } from "./rates";
import { auroc, hasBothClasses, type Scored, splitIntoFolds, weightedAuroc } from "./roc";
import { groupBy, mean, quantile, sorted, sum } from "./summary";
import { cosine } from "./vector";

/** The cases of one group are not independent, so groups are what is counted and resampled. */
export interface Case extends Scored {
  readonly group: number;
  /** Set where a score has a fold but does not depend on the other folds' labels, as a text's length does. */
  readonly isUnfitted?: true;
}

const DRAWS = 2000;
const TAIL = 0.025;
/** Of each class. Fewer show too little of how its groups differ. */
export const FEWEST_GROUPS_FOR_INTERVAL = 5;

/**
 * Out of fold, any two traces meet twice: each is scored by a fit to the other. What they have in common by chance then
 * counts twice, which doubles the variance where there is no signal, and adds less where there is some.
 */
const OUT_OF_FOLD_VARIANCE = 2;

/** AUROC with the percentile bootstrap over groups, widened to the score interval wherever that reaches further. */
export function estimateAuroc(cases: readonly Case[], seed: number): Estimate {
  return { auroc: auroc(cases), interval: resample(cases, seed)?.interval ?? null };
}

/**
 * The first AUROC minus the second. The interval is Newcombe's square-and-add of their own, with the correlation that they
 * have over the same draws of the groups. Null where they have no intervals.
 * @param second The same cases in the same order, with other scores.
 */
export function contrastAurocs(
  first: readonly Case[],
  second: readonly Case[],
  seed: number,
): { difference: number; interval: Interval } | null {
  const [a, b] = [resample(first, seed), resample(second, seed)];
  if (!a || !b) return null;
  const correlation = cosine(a.deviations, b.deviations) ?? 0;
  const reach = (x: number, y: number) => Math.sqrt(Math.max(0, x ** 2 + y ** 2 - 2 * correlation * x * y));
  const difference = a.area - b.area;
  return {
    difference,
    interval: [
      difference - reach(a.area - a.interval[0], b.interval[1] - b.area),
      difference + reach(a.interval[1] - a.area, b.area - b.interval[0]),
    ],
  };
}

/** `deviations` has each draw's AUROC minus their mean, and 0 for a draw that has none. */
function resample(cases: readonly Case[], seed: number) {
  const area = auroc(cases);
  const folds = splitIntoFolds(cases);
  const groups = Math.min(...[true, false].map((positive) => groupSizes(folds.flat(), positive).length));
  if (area === null || groups < FEWEST_GROUPS_FOR_INTERVAL) return undefined;
  const draws = drawAurocs(cases, area, seed);
  const values = sorted(draws.filter(Number.isFinite));
  const centre = mean([...values]);
  const deviations = Float64Array.from(draws, (draw) => (Number.isNaN(draw) ? 0 : draw - centre));

  // As in Korn and Graubard's interval for a rate, the draws tell how far a group's traces are from being independent.
  const ofTraces = createVarianceEstimator(folds, sum);
  const ofGroups = createVarianceEstimator(folds, effectiveCount);
  const drawn = (sum(deviations.map((one) => one ** 2)) / values.length) * (studentQuantile(groups - 1) / Z) ** 2;
  const designEffect = drawn > 0 ? Math.max(1, drawn / ofTraces(area)) : Infinity;
  const times = cases[0].fold === undefined || cases[0].isUnfitted ? 1 : OUT_OF_FOLD_VARIANCE;
  const variance = (t: number) => times * Math.min(designEffect * ofTraces(t) || 0, ofGroups(t));
  const [low, high] = scoreInterval(area, variance);
  const interval: Interval = [Math.min(low, quantile(values, TAIL)), Math.max(high, quantile(values, 1 - TAIL))];
  return { area, interval, deviations };
}

/** NaN for a draw that has no AUROC. */
function drawAurocs(cases: readonly Case[], area: number, seed: number): number[] {
  const random = new Random(seed);
  const groups = [...groupBy(cases.keys(), (at) => cases[at].group).values()];
  const computeAuroc = weightedAuroc(cases);
  const copies = new Float64Array(cases.length);
  const draws = Array.from({ length: DRAWS }, () => {
    copies.fill(0);
    for (let drawn = 0; drawn < groups.length; drawn++)
      for (const at of groups[random.below(groups.length)]) copies[at]++;
    return computeAuroc(copies) ?? NaN;
  });
  if (!groups.some((group) => hasBothClasses(group.map((at) => cases[at])))) return draws;
  // A group that is drawn twice has its own positives and negatives compared four times, and those are the easy pairs.
  const bias = mean(draws.filter(Number.isFinite)) - area;
  return draws.map((draw) => Math.max(0, Math.min(1, draw - bias)));
}

function groupSizes(cases: readonly Case[], positive: boolean): number[] {
  const own = cases.filter((one) => one.positive === positive);
  return [...groupBy(own, ({ group }) => group).values()].map(({ length }) => length);
}

/** Kish's effective sample size: how many groups of one size would be worth as much as these, if each held only copies. */
function effectiveCount(sizes: readonly number[]): number {
  return sum(sizes) ** 2 / sum(sizes.map((size) => size ** 2));
}

/**
 * Gives the variance that the measured AUROC has under any true one. It is Hanley and McNeil's, with both sizes in its
 * numerator replaced by their mean, as Newcombe proposed. At 0.5 it is that of the Mann-Whitney test.
 * @param count From the sizes of a class's groups in a fold, to its number of independent cases.
 */
function createVarianceEstimator(
  folds: readonly Case[][],
  count: (sizes: number[]) => number,
): (area: number) => number {
  const total = folds.flat().length;
  const parts = folds.map((fold) => {
    const [positives, negatives] = [true, false].map((positive) => count(groupSizes(fold, positive)));
    const isConstant = fold.every(({ score }) => score === fold[0].score);
    const weight = isConstant ? 0 : (fold.length / total) ** 2 / (positives * negatives);
    return { weight, others: (positives + negatives) / 2 - 1 };
  });
  return (t) =>
    sum(parts.map(({ weight, others }) => weight * t * (1 - t) * (1 + others * ((1 - t) / (2 - t) + t / (1 + t)))));
}

/** The AUROCs from which the measured one lies within 1.96 of their own standard errors. */
function scoreInterval(area: number, variance: (area: number) => number): Interval {
  const edgeTowards = (end: number) => {
    let [inside, outside] = [area, end];
    while (Math.abs(inside - outside) > 1e-12) {
      const middle = (inside + outside) / 2;
      if ((area - middle) ** 2 <= Z ** 2 * variance(middle)) inside = middle;
      else outside = middle;
    }
    return inside;
  };
  return [edgeTowards(0), edgeTowards(1)];
}
