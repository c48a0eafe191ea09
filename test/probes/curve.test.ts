import fc from "fast-check";
import { expect, test } from "vitest";
import { Curve } from "../../src/probes/curve";

const buildRow = (values) => ({
  activations: Float32Array.from(values),
  atHooks: [Float32Array.from(values)],
  featureIndices: Uint32Array.from(values.flatMap((value, index) => (value === 0 ? [] : [index]))),
  featureValues: Float32Array.from(values.filter((value) => value !== 0)),
});

function buildCurve(probe, inputs) {
  const curve = new Curve({ weights: [1], bias: 0, threshold: 0, input: "residual", pooling: "last", ...probe });
  inputs.forEach((values, index) => curve.add(index + 1, buildRow([values].flat())));
  return curve;
}

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** The table in docs/probes.md, word for word. */
function scoreByDefinition({ weights, bias, pooling }, inputs) {
  const score = (x) => x.reduce((sum, value, index) => sum + value * weights[index], bias);
  const z = inputs.map(score);
  return {
    mean: () => mean(z),
    last: () => z.at(-1),
    peak: () => Math.max(...z),
    window: () =>
      z.length < 16 ? mean(z) : Math.max(...z.slice(15).map((_, start) => mean(z.slice(start, start + 16)))),
    max: () => score(weights.map((_, index) => Math.max(...inputs.map((x) => x[index])))),
  }[pooling]();
}

test.each(["mean", "last", "peak", "window", "max"])(
  "under %s pooling, the curve at each token is the score of the trace cut there",
  (pooling) => {
    const vector = fc.array(
      fc.integer({ min: -40, max: 40 }).map((value) => value / 8),
      { minLength: 3, maxLength: 3 },
    );
    const traces = fc.array(vector, { minLength: 1, maxLength: 40, size: "max" });
    fc.assert(
      fc.property(vector, traces, fc.constantFrom("residual", "features"), (weights, activations, input) => {
        const probe = { weights, bias: 0.5, pooling, input };
        const inputs =
          input === "features"
            ? activations.map((x) => x.map((value) => (Math.abs(value) > 2 ? value : 0)))
            : activations;
        const curve = buildCurve(probe, inputs);
        curve.points.forEach(({ value }, index) =>
          expect(value).toBeCloseTo(scoreByDefinition(probe, inputs.slice(0, index + 1)), 9),
        );
        expect(curve.score).toBe(curve.points[inputs.length - 1].value);
      }),
    );
  },
);

test("a token adds its own score, except under max pooling, where it adds the curve's step", () => {
  const added = (pooling) =>
    buildCurve({ pooling, bias: -1 }, [2, 1, 5]).points.map(({ contribution }) => contribution);
  expect(added("mean")).toEqual([1, 0, 4]);
  expect(added("max")).toEqual([2, 0, 3]);
});

test.each([
  [[3, 0, 2, 4], 3],
  [[2, 2], 1],
  [[3, 1, 2], 3],
  [[3, 4, 1], undefined],
])("the curve %j first stays above a threshold of 1 at token %s", (values, position) => {
  expect(buildCurve({ threshold: 1 }, values).firstCrossing).toBe(position);
});

test("with no scored token there is no score, which is not 0", () => {
  expect(buildCurve({ threshold: -1 }, [])).toMatchObject({ score: null, isFlagged: false, firstCrossing: undefined });
});

test("the strongest window is the 16 tokens that add most, and a shorter trace has none", () => {
  const values = Array.from({ length: 40 }, (_, index) => (index === 0 ? 9 : Number(index >= 20 && index < 36)));
  expect(buildCurve({}, values).strongestWindow).toEqual([21, 36]);
  expect(buildCurve({}, values.slice(0, 15)).strongestWindow).toBeUndefined();
});
