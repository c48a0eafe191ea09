import { expect, test } from "vitest";
import { computeRate } from "../../src/stats/rates";
import { fixture, readJsonFile } from "../support/files";

const { wilson, clustered } = readJsonFile(fixture("expected", "asking.json"));
const near = (values, digits) => values.map((value) => expect.closeTo(value, digits));

test.each(wilson)("$hits of $count has statsmodels' Wilson interval", ({ hits, count, interval }) => {
  const outcomes = Array.from({ length: count }, (_, at) => at < hits);
  expect(computeRate([null, ...outcomes, null])).toEqual({
    rate: hits / count,
    interval: near(interval, 12),
    answers: count,
    unparsed: 2,
  });
});

test.each(clustered)(
  "answers to one question count by statsmodels' cluster-robust error",
  ({ outcomes, groups, interval }) => {
    expect(computeRate(outcomes, groups).interval).toEqual(near(interval, 3));
  },
);

test("copies of an answer add no certainty, and no answer gives no rate", () => {
  const groups = Array.from({ length: 70 }, (_, at) => at % 7);
  expect(
    computeRate(
      groups.map(() => true),
      groups,
    ).interval,
  ).toEqual(near(wilson[2].interval, 12));
  expect(computeRate([null])).toEqual({ rate: null, interval: null, answers: 0, unparsed: 1 });
});
