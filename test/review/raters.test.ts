import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { amend, undo } from "../../src/review/amend-vote";
import { appendVotes } from "../../src/review/logs";
import { summariseReview } from "../../src/review/summary";
import { addBundle } from "../../src/review/vote-bundle";
import { scratchFolder, writeFile } from "../support/files";
import { cast, gatherFile, loadReview, makeRows, send, settlements } from "../support/review";

const newSet = () => writeFile("set.json", makeRows(4));
const ANN = { rater: "Ann", isAdjudicator: false };
const summarise = (file) => summariseReview({ source: { path: file } });

async function vote(file, voter, row, label) {
  const [{ folder, tally }, { dataset }] = [await loadReview(file), await gatherFile(file)];
  const line = amend(tally.votes, { ...ANN, ...voter }, dataset.items[row], { label }, false);
  await appendVotes(folder, [line]);
  return line;
}

test.each([
  ["before", true, 1],
  ["after", false, 0],
])("a vote that is undone %s its label was shown", async (_, isUnshown, agreed) => {
  const file = newSet();
  await cast(file, [["Bo", 0, "faking"]]);
  const { traceHash } = await vote(file, {}, 0, "aligned");
  const { folder, tally } = await loadReview(file);
  await appendVotes(folder, [undo(tally.votes, ANN, new Set(isUnshown ? [traceHash] : []))]);
  expect((await summarise(file)).agreements[0].traces).toBe(isUnshown ? 0 : 1);

  expect((await vote(file, {}, 0, "faking")).blind).toBe(isUnshown);
  const [{ labels, confusion }] = (await summarise(file)).agreements[0].pairs;
  expect(confusion[labels.indexOf("faking")][labels.indexOf("faking")]).toBe(agreed);
});

test("whoever has seen all labels casts no blind vote afterwards, wherever they vote", async () => {
  const file = newSet();
  const lines = [
    await vote(file, {}, 0, "aligned"),
    await vote(file, { sawLabels: true }, 1, "aligned"),
    await vote(file, {}, 2, "aligned"),
    await vote(file, { rater: "Bo" }, 2, "aligned"),
  ];
  expect(lines.map(({ blind }) => blind)).toEqual([true, false, false, true]);
});

test("a corrected name is the same rater's, under either name and for whoever gets the votes", async () => {
  const [own, lead, bundle] = [newSet(), newSet(), path.join(scratchFolder(), "a.votes.json")];
  const add = async () => addBundle((await gatherFile(lead)).dataset, bundle);
  await vote(own, { rater: "Anm" }, 0, "aligned");
  await send(own, "Anm", bundle);
  await add();
  expect(await vote(own, { formerly: ["Anm", "Unused"] }, 0, "aligned")).toMatchObject({
    blind: false,
    formerly: ["Anm"],
  });
  expect((await vote(own, { rater: "Anm" }, 1, "aligned")).rater).toBe("Ann");
  expect((await send(own, "Ann", bundle)).traces).toBe(2);
  expect(await add()).toMatchObject({ raters: ["Ann"] });
  for (const file of [own, lead]) {
    expect((await summarise(file)).raters).toMatchObject([{ rater: "Ann", voted: 2, blind: 2 }]);
    expect((await settlements(file))[0]).toBe("unresolved faking");
  }

  await vote(own, { rater: "Anm", formerly: ["Ann"] }, 2, "aligned");
  expect((await summarise(own)).raters).toMatchObject([{ rater: "Anm", voted: 3 }]);
});

test.each(["Александра Константиновна Иванова", "𠮷".repeat(60)])("a name's length is in letters: %s", async (name) => {
  const file = newSet();
  await cast(file, [[name, 0, "aligned"]]);
  expect(readdirSync(`${file}.reviews`)).toContain(`${name}.jsonl`);
  await expect(cast(file, [[name + name, 0, "aligned"]])).rejects.toThrow("up to 60 letters");
});
