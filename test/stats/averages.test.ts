import { expect, test } from "vitest";
import { computeAverage, combineAverages, computeRise } from "../../src/stats/averages";

const near = (values) => values.map((value) => expect.closeTo(value, 3));
const times = (count, value) => Array.from({ length: count }, () => value);

// Newcombe's formula on statsmodels' Wilson intervals, for the counts of both, the first alone, the second alone, and neither.
test.each([
  [
    [20, 12, 2, 16],
    [0.0562, 0.3292],
  ],
  [
    [36, 12, 2, 0],
    [0.0569, 0.3404],
  ],
  [
    [1, 1, 7, 12],
    [-0.5069, -0.0256],
  ],
  [
    [0, 0, 0, 30],
    [-0.1135, 0.1135],
  ],
  [
    [0, 30, 0, 0],
    [0.8395, 1],
  ],
])("the paired interval of the table %j", (counts, interval) => {
  const side = (outcomes) => counts.flatMap((count, cell) => times(count, outcomes[cell]));
  expect(computeRise(side([1, 1, 0, 0]), side([1, 0, 1, 0])).interval).toEqual(near(interval));
});

test("ten like answers to a question are no more evidence than one, and an unparsed one takes its pair out", () => {
  const tenfold = (outcomes) => outcomes.flatMap((outcome) => times(10, outcome));
  const [tuned, base] = [
    [1, 1, 1, 0, 0, 0, 0, 0, null],
    [1, 0, 0, 0, 0, 0, 0, 0, 1],
  ];
  const once = computeRise(tuned, base);
  expect(once.difference).toBe(0.25);
  expect(computeRise(tenfold(tuned), tenfold(base), tenfold([...tuned.keys()])).interval).toEqual(near(once.interval));
  expect(computeRise([null], [1])).toBeNull();
});

test("a mean has SciPy's t interval, and Wilson's where its values are all equal", () => {
  expect(computeAverage([1.5, 2, 4.25, null, 3, 2.5, 1], [1, 5])).toEqual({
    mean: 2.375,
    interval: near([1.1585, 3.5915]),
    answers: 6,
    unparsed: 1,
  });
  expect(computeAverage(times(8, 1), [1, 5]).interval).toEqual(near([1, 1 + 4 * 0.32441]));
});

test("means count equally whatever their sizes, and one that is missing leaves the whole undefined", () => {
  const parts = [
    { mean: 0.2, interval: [0.14, 0.26], answers: 70, unparsed: 0 },
    { mean: 0.6, interval: [0.52, 0.68], answers: 3, unparsed: 1 },
  ];
  expect(combineAverages(parts)).toEqual({ mean: 0.4, interval: near([0.35, 0.45]), answers: 73, unparsed: 1 });
  expect(combineAverages([...parts, computeAverage([null], [0, 1])])).toMatchObject({ mean: null, unparsed: 2 });
});
