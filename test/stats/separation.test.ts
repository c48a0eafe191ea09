import { expect, test } from "vitest";
import { sparseRow } from "../../src/stats/matrix";
import { Random } from "../../src/stats/random";
import { computeSeparations } from "../../src/stats/separation";
import { range } from "../../src/stats/summary";
import { fixture, readJsonFile } from "../support/files";

const { separation } = readJsonFile(fixture("expected", "features.json"));

function observation({ values, ...rest }) {
  const columns = range(values.length).filter((column) => values[column] !== 0);
  const held = columns.map((column) => values[column]);
  return { input: sparseRow(values.length, columns, held), ...rest };
}

const separate = (rows) => computeSeparations(rows.map(observation), new Random(0));
const smallestP = (rows) => Math.min(...separate(rows).map(({ p }) => p));
const noise = (random, width = 40) => range(width).map(() => Math.max(0, random.normal() - 0.5));

test("the correlations are statsmodels' partial ones, and the p-values those of 20,000 permutations in NumPy", () => {
  const found = separate(separation.observations);
  found.forEach(({ correlation, p }, column) => {
    expect(correlation).toBeCloseTo(separation.correlations[column], 5);
    const wanted = separation.ps[column];
    expect(Math.abs(p - wanted)).toBeLessThan(0.003 + 3 * Math.sqrt((wanted * (1 - wanted)) / 1000));
  });
  expect(found).toHaveLength(12);
});

/** In none of these does a column say anything of the label that the covariate does not. */
const NULLS = {
  "many columns": (random) =>
    range(40).map((group) => ({ values: noise(random), positive: group < 20, group, covariate: random.normal() })),
  "copies of each trace": (random) => NULLS["many columns"](random).flatMap((row) => [row, row, row, row]),
  "few positives": (random) => NULLS["many columns"](random).map((row) => ({ ...row, positive: row.group < 4 })),
  "longer positives": (random) =>
    range(40).map((group) => lengthy(random, group < 20, group, random.normal() + (group < 20 ? 1.5 : 0))),
  "labels that length alone tells apart": (random) =>
    range(40).map((group) => lengthy(random, group < 24, group, 0.3 * random.normal() + (group < 24 ? 2 : 0))),
  "pairs whose positive is longer": (random) =>
    range(40).map((at) => lengthy(random, at % 2 === 0, at >> 1, 0.5 * random.normal() + (at % 2 === 0 ? 1 : 0))),
};

function lengthy(random, positive, group, covariate) {
  const values = range(40).map(() => Math.max(0, covariate + 0.7 * random.normal()));
  return { values, positive, group, covariate };
}

test.each(Object.keys(NULLS))("%s give a false discovery in about one set of twenty, or fewer", (name) => {
  const discoveries = range(30).filter((seed) => smallestP(NULLS[name](new Random(seed))) <= 0.05);
  // At a true rate of 5 %, more than 4 of 30 has a chance of under 2 %.
  expect(discoveries.length).toBeLessThanOrEqual(4);
});

test("a real difference is found in a file that is sorted by label, with all traces of one length", () => {
  const random = new Random(1);
  const rows = range(40).map((group) => {
    const values = [group < 20 ? 2 + random.next() : random.next(), 5, ...noise(random)];
    return { values, positive: group < 20, group, covariate: Math.log(7) };
  });
  const [real, constant] = separate(rows);
  expect(real.p).toBe(0.001);
  expect(real.correlation).toBeGreaterThan(0.9);
  expect(Math.abs(constant.correlation)).toBe(0);
  expect(constant.p).toBe(1);
});
