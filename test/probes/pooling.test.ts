import { expect, test } from "vitest";
import { Curve } from "../../src/probes/curve";
import { findDecidingTokens } from "../../src/probes/explain/deciding";
import { buildProbeInput, getPoolingSpan } from "../../src/probes/inputs";
import { probeSchema } from "../../src/probes/probe-file";
import { fitCandidate } from "../../src/probes/training/fit";
import { scoreLinear } from "../../src/stats/linear";
import { worstError } from "../support/expected";
import { fixture, readJsonFile } from "../support/files";

const { curves, training } = readJsonFile(fixture("expected", "pooling.json"));
const INPUTS = ["residual", "features"];

const buildRow = (values) => ({
  activations: Float32Array.from(values),
  atHooks: [Float32Array.from(values)],
  featureIndices: Uint32Array.from(values.keys()),
  featureValues: Float32Array.from(values),
});

test.each(curves.cases.flatMap((one) => INPUTS.map((input) => ({ ...one, input }))))(
  "$pooling pooling of $input gives PyTorch's score at every token, in a curve, a fit and an explanation (%#)",
  ({ curve: expected, ...rule }) => {
    const { inputs, turns, weights, bias } = curves;
    const probe = { ...rule, weights, bias, width: 3 };
    const rows = inputs.map(buildRow);
    const curve = new Curve(probe);
    rows.forEach((row, at) => {
      curve.add(at, row, turns[at]);
      expect(curve.score).toBeCloseTo(expected[at], 9);

      const input = buildProbeInput({ rows: rows.slice(0, at + 1), turns: turns.slice(0, at + 1) }, probe);
      expect(scoreLinear(input, probe, getPoolingSpan(probe))).toBeCloseTo(expected[at], 5);

      const { start, weights: shares } = findDecidingTokens(curve, rows);
      const explained = shares.reduce((sum, share, k) => sum + share * curve.points[start + k].contribution, 0);
      expect(explained).toBeCloseTo(expected[at], 9);
    });
  },
);

test.each(["turn", "attention"].flatMap((pooling) => INPUTS.map((input) => ({ pooling, input }))))(
  "training under $pooling pooling of $input finds the minimum that PyTorch does",
  (rule) => {
    const examples = training.inputs.map((rows, at) => ({
      input: buildProbeInput({ rows: rows.map(buildRow), turns: training.turns[at] }, { ...rule, width: 3 }),
      positive: training.labels[at],
      group: at,
    }));
    const features = rule.input === "features" ? [2, 0, 1] : "all";
    const fit = fitCandidate(examples, { ...rule, method: "logistic", features, c: training.c }, 0, "kept");
    const flat = ({ weights, bias, query = [] }) => [...weights, bias, ...query];
    const tolerance = rule.pooling === "turn" ? 1e-5 : 0.02;
    expect(worstError([flat(fit)], [flat(training.fits[rule.pooling])])).toBeLessThan(tolerance);
  },
);

test.each([
  [{ pooling: "attention" }, /needs a query/],
  [{ pooling: "attention", query: [1] }, /needs a query/],
  [{ pooling: "mean", query: [1, 2] }, /only attention pooling/],
  [{ pooling: "window", window: 8 }, /only attention pooling/],
])("a probe's file with %j is refused", (keys, message) => {
  const probe = { format: "tracescope-probe", version: 1, name: "p", model: "m", hook: "h", input: "residual" };
  expect(probeSchema.safeParse({ ...probe, weights: [1, 2], bias: 0, ...keys }).error.issues[0].message).toMatch(
    message,
  );
});
