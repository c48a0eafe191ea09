/** With labels that mean nothing, a 95 % interval may leave out 0.5 in about one run of twenty, whatever gives it. */
import { expect, test } from "vitest";
import { findTextConfounds } from "../../src/audit/text";
import { sweepRecipe } from "../../src/probes/training/sweep";
import { crossValidateRecipe } from "../../src/probes/training/train";
import { contrastAurocs, estimateAuroc } from "../../src/stats/intervals";
import { denseRow } from "../../src/stats/matrix";
import { Random } from "../../src/stats/random";
import { mean, range } from "../../src/stats/summary";
import { randomTexts, makeSet, makeTrace } from "../support/training";

const RUNS = 100;
/** Of 100 runs at a true rate of 5 %, more than 10 miss once in 90 times. */
const MOST_MISSES = 0.1;
const RECIPE = { method: "logistic", input: "residual", pooling: "mean", features: "all" };

const leavesOut = (truth, [low, high]) => Number(low > truth || high < truth);
const shareOfMisses = (truth, estimateInterval, runs = RUNS) =>
  mean(range(runs).map((seed) => leavesOut(truth, estimateInterval(seed))));

/** The traces of a group have one label, and most of their noise in common. */
function noise(seed, { groups, size = 1, positives = groups / 2, layers = 1 }) {
  const random = new Random(seed);
  const entries = range(groups).flatMap((group) => {
    const shared = range(layers).map(() => range(8).map(() => random.normal()));
    return range(size).map((index) => {
      const inputs = shared.map((row) => denseRow(Float64Array.from(row, (value) => value + random.normal() / 2)));
      const positive = group < positives;
      const trace = makeTrace("", positive);
      return {
        set: 0,
        index,
        trace,
        positive,
        group,
        inputs,
        input: inputs[0],
        measures: [{ input: inputs[0], norm: 1, randomScores: [] }],
      };
    });
  });
  return { sets: ["noise"], entries, leftOut: [], notes: [] };
}

const getCases = ({ entries }, column, shift = 0) =>
  entries.map(({ positive, group, input }) => ({ positive, group, score: input.values[column] + shift * positive }));

test.each([{ groups: 10 }, { groups: 30 }, { groups: 80 }, { groups: 12, size: 4 }])("training on %j", (shape) => {
  const heading = { probe: "p", setup: "", by: [] };
  const train = (seed) =>
    crossValidateRecipe({ dataset: noise(seed, shape), variants: [{ recipe: { ...RECIPE, seed }, heading }] }, {})
      .report;
  expect(shareOfMisses(0.5, (seed) => train(seed).interval)).toBeLessThanOrEqual(MOST_MISSES);
});

test.each([{ groups: 10 }, { groups: 30 }])("a sweep's chosen layer on %j", (shape) => {
  const layers = range(4).map((layer) => ({ layer, hook: "" }));
  const sweeps = range(RUNS).map((seed) =>
    sweepRecipe({ dataset: noise(seed, { ...shape, layers: 4 }), layers, recipe: { ...RECIPE, seed }, setup: "" }, {}),
  );
  for (const method of ["logistic", "difference"])
    expect(shareOfMisses(0.5, (seed) => sweeps[seed].chosen[method].interval)).toBeLessThanOrEqual(MOST_MISSES);
});

test.each([{ groups: 10 }, { groups: 40, positives: 5 }, { groups: 60 }, { groups: 10, size: 6 }])(
  "an evaluation on %j, its contrast with an equal control, and a true AUROC of 0.9",
  (shape) => {
    const cases = (seed, column, shift) => getCases(noise(seed, shape), column, shift);
    // √2 × 1.2816 standard deviations of the scores apart, which is where 90 % of pairs are in order.
    const apart = Math.SQRT2 * 1.2816 * Math.sqrt(1.25);
    const misses = [
      shareOfMisses(0.5, (seed) => estimateAuroc(cases(seed, 0), seed).interval),
      shareOfMisses(0, (seed) => contrastAurocs(cases(seed, 0), cases(seed, 1), seed).interval),
      shareOfMisses(0.9, (seed) => estimateAuroc(cases(seed, 0, apart), seed).interval),
    ];
    expect(Math.max(...misses)).toBeLessThanOrEqual(MOST_MISSES);
  },
);

test("and the intervals are no wider than it takes", () => {
  const estimateInterval = (seed) => estimateAuroc(getCases(noise(seed, { groups: 40 }), 0), seed).interval;
  expect(shareOfMisses(0.5, estimateInterval, 400)).toBeGreaterThan(0.025);
});

test.each([10, 40])("an audit of %i traces", (count) => {
  const separations = range(RUNS).map((seed) => {
    const texts = randomTexts(count, 12, seed);
    const set = makeSet(
      "noise",
      texts.map((text, at) => makeTrace(text, at % 2 === 0)),
    );
    return findTextConfounds({ sets: [set], terms: ["user"] }, {}).separations[0];
  });
  for (const name of ["length", "terms", "tfidf"])
    expect(shareOfMisses(0.5, (seed) => separations[seed][name].interval ?? [0, 1])).toBeLessThanOrEqual(MOST_MISSES);
});

test("a class of fewer than five groups has an AUROC and no interval", () => {
  const cases = getCases(noise(0, { groups: 20, size: 3, positives: 19 }), 0);
  expect([estimateAuroc(cases, 0), contrastAurocs(cases, cases, 0)]).toEqual([
    { auroc: expect.any(Number), interval: null },
    null,
  ]);
});
