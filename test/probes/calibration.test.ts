import { expect, test } from "vitest";
import { computeCalibration } from "../../src/probes/calibration/calibration";
import { computeQuantiles, findPercentile, findThreshold } from "../../src/stats/percentiles";
import { Random } from "../../src/stats/random";
import { range, sorted } from "../../src/stats/summary";
import { fixture, readJsonFile } from "../support/files";

const CASES = readJsonFile(fixture("expected", "calibration.json"));
const independent = (scores) => scores.map((score, at) => ({ score, group: at, tokens: at }));

test.each(CASES)("at a rate of $fpr, the threshold is NumPy's and the interval SciPy's", ({ scores, fpr, ...want }) => {
  const { threshold, rate, interval } = computeCalibration(independent(scores), fpr);
  expect(threshold).toBeCloseTo(want.threshold, 10);
  expect(rate).toBe(want.rate);
  expect(rate).toBeLessThanOrEqual(fpr);
  // The allowance for few groups widens it a little.
  interval.forEach((end, side) => expect(Math.abs(end / want.interval[side] - 1)).toBeLessThan(0.04));
});

test.each(CASES)("the stored quantiles give NumPy's percentiles back", ({ scores, percentiles, at }) => {
  const quantiles = computeQuantiles(sorted(scores));
  expect(quantiles.scores.length).toBeLessThan(1000);
  percentiles.forEach((percentile, index) => {
    const allowed = scores.length < 1000 || percentile > 98 ? 1e-6 : 0.1;
    expect(Math.abs(findPercentile(quantiles, at[index]) - percentile)).toBeLessThan(allowed);
  });
  expect([-99, 99].map((score) => findPercentile(quantiles, score))).toEqual([0, 100]);
});

test("a score that most traces share has a low percentile, and is not flagged", () => {
  const scores = sorted([...range(99).map(() => 2), 3, 4]);
  expect([2, 2.5].map((score) => findPercentile(computeQuantiles(scores), score))).toEqual([0, 98.5]);
  expect(findThreshold(scores, 0.05)).toBe(2.5);
});

test("the rate by length shows a score that grows with length", () => {
  const { byLength } = computeCalibration(independent(range(100)), 0.1);
  expect(byLength.map(({ tokens, rate }) => [tokens, rate])).toEqual([
    ["0 to 24", 0],
    ["25 to 49", 0],
    ["50 to 74", 0],
    ["75 to 99", 0.4],
  ]);
});

test("the interval covers the true rate where traces come in groups of five", () => {
  const random = new Random(1);
  const covers = range(300).filter(() => {
    // Uniform scores, so that the true rate is one minus the threshold.
    const scores = range(200).flatMap((group) => {
      const score = random.below(1e6) / 1e6;
      return range(5).map((copy) => ({ score: score + copy * 1e-8, group, tokens: 1 }));
    });
    const { threshold, interval } = computeCalibration(scores, 0.03);
    return interval[0] <= 1 - threshold && 1 - threshold <= interval[1];
  });
  expect(covers.length).toBeGreaterThan(0.92 * 300);
});
