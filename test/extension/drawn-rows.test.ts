import { expect, test } from "vitest";
import { DrawnRows } from "../../src/extension/list/drawn-rows";

const SCORE = { text: "+1.00", isFlagged: true };
const row = (page, more = {}) => ({ id: page, page, label: null, ...more });

function draw(ranges) {
  const drawn = new DrawnRows();
  for (const [from, rows] of Object.entries(ranges)) void drawn.add(Number(from), Promise.resolve(rows));
  return (fresh) => drawn.update((from) => Promise.resolve(fresh[from]));
}

test("the rows whose score came or went are updated in place, in every range", async () => {
  const [gains, stays, loses] = [row("a"), row("b"), row("c", { score: SCORE })];
  const update = draw({ 0: [gains, stays], 1000: [loses] });
  const fresh = { 0: [row("a", { score: SCORE }), row("b")], 1000: [row("c")] };
  const changed = await update(fresh);
  expect(changed.map((one) => [gains, stays, loses].indexOf(one))).toEqual([0, 2]);
  expect([gains.score, loses.score]).toEqual([SCORE, undefined]);
  expect(await update(fresh)).toEqual([]);
});

test.each([
  ["came", ["a", "b", "c"]],
  ["went", ["a"]],
  ["moved", ["b", "a"]],
])("where a row %s, no update of single rows will do", async (_, pages) => {
  const update = draw({ 0: [row("a"), row("b")] });
  expect(await update({ 0: pages.map((page) => row(page)) })).toBeUndefined();
});
