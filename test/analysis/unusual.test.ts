import { expect, test } from "vitest";
import { rankByUnusualness } from "../../src/analysis/features/unusual";

test("a feature that fires far more than usual comes before a rare one that fires once, and a usual one is left out", () => {
  const counts = [50, 1, 20, 2];
  const rates = [0.5, 0.0001, 0.02, 0.05];
  const peaks = { features: [0, 1, 2, 3], activations: [9, 8, 1, 7], positions: [1, 2, 3, 4], counts, tokens: 100 };
  expect(rankByUnusualness(peaks, (feature) => rates[feature])).toMatchObject([
    { index: 2, expected: 2 },
    { index: 1, expected: 0.01 },
  ]);
});
