import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CASES, RECIPE, RECORDING, writeVectors } from "./recipe";

const recorded = JSON.parse(readFileSync(RECORDING, "utf8"));

test("the manual's recipe is the one that NumPy ran: run `RECORD=1 npm run test:python`", () => {
  expect(RECIPE).toBe(recorded.recipe);
});

test.each(Object.keys(CASES))("the test vectors of %s have the score that the recipe gave them", async (name) => {
  expect((await writeVectors(name)).score).toBeCloseTo(recorded.scores[name], 3);
});
