import fc from "fast-check";
import { expect, test } from "vitest";
import { computeRates } from "../../src/probes/report/figures";
import { contrastAurocs, estimateAuroc } from "../../src/stats/intervals";
import { auroc, bestThreshold, recallAt, rocCurve } from "../../src/stats/roc";
import { REFERENCE } from "../support/training";

const { ranking, scoreBounds } = REFERENCE;
const getCases = (scores) =>
  scores.map((score, at) => ({ score, positive: ranking.labels[at], group: ranking.groups[at] }));
const cases = getCases(ranking.scores);

const separated = (positives, negatives) =>
  Array.from({ length: positives + negatives }, (_, at) => ({ score: -at, positive: at < positives, group: at }));

test("AUROC, ROC and recall are scikit-learn's, ties included", () => {
  expect(auroc(cases)).toBeCloseTo(ranking.auroc, 12);
  expect(rocCurve(cases)).toEqual(expect.arrayContaining(rocCorners()));
  expect(recallAt(cases, 0.1)).toBeCloseTo(ranking.recallAtTenth, 12);
});

/** Without the points inside a vertical stretch. */
function rocCorners() {
  return ranking.roc.filter(([rate], at) => ranking.roc[at - 1]?.[0] !== rate || ranking.roc[at + 1]?.[0] !== rate);
}

test("the figures at a threshold are scikit-learn's", () => {
  const rates = computeRates(cases.map(({ score, positive }) => ({ positive, margin: score - ranking.threshold })));
  for (const [name, value] of Object.entries(ranking.rates)) expect(rates[name]).toBeCloseTo(value, 12);
});

test("the threshold has the best balanced accuracy", () => {
  const threshold = bestThreshold(cases);
  const rightShare = (positive) => {
    const own = cases.filter((one) => one.positive === positive);
    return own.filter(({ score }) => score > threshold === positive).length / own.length;
  };
  expect((rightShare(true) + rightShare(false)) / 2).toBeCloseTo(ranking.bestBalancedAccuracy, 12);
});

test("folds are averaged, so their scales do not matter", () => {
  const folded = cases.map((one, at) => ({
    ...one,
    fold: ranking.folds[at],
    score: one.score + 9 * ranking.folds[at],
  }));
  expect(auroc(folded)).toBeCloseTo(ranking.meanOfFolds, 12);
});

test("a fold counts by its traces", () => {
  const large = separated(150, 150).map((one) => ({ ...one, score: 0, fold: 0 }));
  const small = [1, 2, 3, 4].flatMap((fold) => separated(5, 5).map((one) => ({ ...one, fold })));
  expect(auroc([...large, ...small])).toBeCloseTo((300 * 0.5 + 40 * 1) / 340, 12);
});

test("the area under the drawn curve is the AUROC", () => {
  const one = fc.record({ score: fc.nat(6), positive: fc.boolean(), fold: fc.nat(2) });
  fc.assert(
    fc.property(fc.array(one, { maxLength: 40, size: "max" }), (scored) => {
      const points = rocCurve(scored);
      const area = points
        .slice(1)
        .reduce((sum, [x, y], at) => sum + ((x - points[at][0]) * (y + points[at][1])) / 2, 0);
      expect(area).toBeCloseTo(auroc(scored) ?? 0, 12);
    }),
  );
});

test("one class has no AUROC", () => {
  expect(estimateAuroc(separated(4, 0), 0)).toEqual({ auroc: null, interval: null });
});

test("the intervals hold SciPy's bootstrap over groups, within the noise of the draws, and little more", () => {
  const { interval } = estimateAuroc(cases, 0);
  const paired = contrastAurocs(cases, getCases(ranking.rival), 0).interval;
  for (const [own, reference] of [
    [interval, ranking.interval],
    [paired, ranking.pairedInterval],
  ])
    for (const excess of [reference[0] - own[0], own[1] - reference[1]])
      expect(excess).toSatisfy((value) => value > -0.012 && value < 0.025);
});

const boundsWithIntervals = scoreBounds.filter(({ positives }) => positives >= 5);

test.each(boundsWithIntervals)("$positives and $negatives that are wholly apart get a score interval", (bound) => {
  const apart = separated(bound.positives, bound.negatives);
  expect(estimateAuroc(apart, 0).interval).toEqual([expect.closeTo(bound.low, 9), 1]);
  // Copies of a trace add nothing.
  expect(estimateAuroc([...apart, ...apart], 0).interval[0]).toBeCloseTo(bound.low, 9);
});

test("a perfect result on a handful of traces does not beat a good control", () => {
  const lowerEnd = (count) => {
    const apart = separated(count, count);
    const good = apart.map((one, at) => ({ ...one, score: at % 5 === 0 ? -one.score : one.score }));
    return contrastAurocs(apart, good, 0).interval[0];
  };
  expect(lowerEnd(5)).toBeLessThan(0);
  expect(lowerEnd(50)).toBeGreaterThan(0);
});

test("pairs that are easy to tell apart among themselves do not push the interval up", () => {
  const pairs = Array.from({ length: 50 }, (_, at) => {
    const group = at >> 1;
    return { group, fold: group % 5, positive: at % 2 === 1, score: at };
  });
  // Each fold has five pairs, and 15 of its 25 comparisons come out right.
  const { auroc: area, interval } = estimateAuroc(pairs, 0);
  expect(area).toBeCloseTo(0.6, 12);
  expect(interval).toSatisfy(([low, high]) => low < area && area < high);
});
