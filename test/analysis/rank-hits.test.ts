import { expect, test } from "vitest";
import { widenToPassage } from "../../src/analysis/scan/passage";
import { rankHits } from "../../src/analysis/scan/rank";
import { Random } from "../../src/stats/random";
import { range } from "../../src/stats/summary";

/** Scores from 0 to 10, which `fast` moves by up to `error`. */
async function rank(cut, error) {
  const random = new Random(5);
  const draw = () => random.below(1e6) / 1e6;
  const all = range(5000).map((id) => {
    const truth = 10 * draw();
    return { id, truth, fast: truth + error * (2 * draw() - 1) };
  });
  let reread = 0;
  const { hits } = await rankHits(all, cut, (some) => {
    for (const one of some) Object.assign(one, { exact: one.truth });
    reread += some.length;
    return Promise.resolve();
  });
  const best = all.toSorted((a, b) => b.truth - a.truth).filter(({ truth }) => truth > cut.floor);
  return { found: hits.map(({ id }) => id), wanted: best.slice(0, cut.most).map(({ id }) => id), reread };
}

test.each([
  [{ most: 50, floor: -Infinity }, 0.1, 500],
  [{ most: 1000, floor: 9.9 }, 0.1, 500],
  [{ most: 20, floor: 9 }, 0.1, 500],
  [{ most: 1000, floor: 20 }, 0.1, 16],
  // The first margin is far too narrow here, and has to follow the differences.
  [{ most: 50, floor: -Infinity }, 1.5, 2500],
])("%o gives the exact ranking where fast errs by %d", async (cut, error, mostReread) => {
  const { found, wanted, reread } = await rank(cut, error);
  expect(found).toEqual(wanted);
  expect(reread).toBeLessThanOrEqual(mostReread);
});

test.each([
  ["One. Two [and th]ree. Four.", "Two and three."],
  ["One.[ Two. ]Three.", "Two."],
  ["One[. Two and] three. Four.", "Two and three."],
  [`${"far ".repeat(80)}ne[ar b]y ${"far ".repeat(80)}`, "near by"],
])("passage %# is whole sentences, or else whole words", (marked, passage) => {
  const text = marked.replace(/[[\]]/g, "");
  const place = { turn: 0, start: marked.indexOf("["), end: marked.indexOf("]") - 1 };
  const { start, end } = widenToPassage([{ role: "text", text }], place);
  expect(text.slice(start, end)).toBe(passage);
});
