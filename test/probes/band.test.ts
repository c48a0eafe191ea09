import { expect, test } from "vitest";
import { Curve } from "../../src/probes/curve";
import { computeBand } from "../../src/probes/training/band";
import { range } from "../../src/stats/summary";

test("the band is the 5th to 95th percentile, for as long as 20 curves go on", () => {
  // 0 to 20 at the first token, 1 to 20 at the second, and 19 values at the third.
  const curves = range(21).map((value) => new Float32Array(Math.min(value + 1, 3)).fill(value));
  expect(computeBand(curves)).toEqual({ low: [1, 1.95], high: [19, 19.05] });
  expect(computeBand(curves.slice(2))).toBeUndefined();
});

test.each([
  ["stays above the band", [9, 2, 4, 3], [5, 4, 3, 2], 3],
  ["ends inside the band", [9, 9, 9, 1], [5, 4, 3, 2], undefined],
  ["goes on past the band, where the threshold serves", [1, 1, 1, 1], [5, 4], 3],
  ["is not flagged", [-1, -1], [-5, -5], undefined],
])("the first crossing of a curve that %s", (_, values, high, position) => {
  const band = { low: high.map(() => -9), high };
  const curve = new Curve({ weights: [1], bias: 0, threshold: 0, input: "residual", pooling: "last", band });
  values.forEach((value, at) => curve.add(at + 1, { activations: [value] }));
  expect(curve.firstCrossing).toBe(position);
});
