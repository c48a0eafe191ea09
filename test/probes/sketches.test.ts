import { expect, test } from "vitest";
import { assignGroups } from "../../src/probes/groups";
import { lockedSets } from "../../src/probes/locked";
import { SketchIndex, computeSketch } from "../../src/probes/sketches";
import { trainingSketches, wasTrainedOn } from "../../src/probes/trained-on";
import { range } from "../../src/stats/summary";
import { unpackWholeNumbers } from "../../src/store/packed";
import { fixture, readJsonFile, ROOT } from "../support/files";
import { makeTrace } from "../support/training";

const words = (from, to, series = "w") =>
  range(to - from)
    .map((at) => `${series}${from + at}`)
    .join(" ");
const bare = (text) => [{ role: "text", text }];
const chat = (system, user, assistant) =>
  Object.entries({ system, user, assistant }).map(([role, text]) => ({ role, text }));

test.each([
  ["6 of 20 3-grams", words(0, 22), `${words(0, 8)} ${words(0, 14, "x")}`, false],
  ["7 of 20 3-grams", words(0, 22), `${words(0, 9)} ${words(0, 13, "x")}`, true],
  ["an excerpt", words(0, 300), words(100, 120), true],
  ["a text that quotes it", words(100, 120), words(0, 300), true],
  ["other case and punctuation", "One, two; three four five six.", "one two\r\nTHREE four five (six)", true],
  ["a short text itself", "No.", "no", true],
  ["another short text", "No way", "No", false],
  ["an edit in a script without spaces", "我们明天在东京的车站前面见面吧", "我们明天在东京的车站前面见面吗", true],
  ["a long text with its end changed", words(0, 5000), `${words(0, 3500)} ${words(0, 1500, "x")}`, true],
  ["a long text with most of it changed", words(0, 5000), `${words(0, 700)} ${words(0, 4300, "x")}`, false],
  ["an excerpt of a long text", words(0, 5000), words(2000, 2200), true],
])("a training trace and %s", (_, trained, met, isCopy) => {
  expect(wasTrainedOn(trainingSketches([bare("Something else"), bare(trained)]), bare(met))).toBe(isCopy);
});

test.each([
  [11, 1],
  [10, 0],
])("the rule of locked sets, with %i of 20 5-grams shared", (shared, matches) => {
  const copy = `${words(0, shared + 4)} ${words(0, 20 - shared, "x")}`;
  expect(new SketchIndex([computeSketch(bare(words(0, 24)))]).matches(computeSketch(bare(copy)))).toHaveLength(matches);
});

test("traces are grouped by prompt, by field, by near-duplication and by chains of these", () => {
  const system = words(0, 200, "rule");
  const traces = [
    makeTrace(chat(system, "Why?", words(0, 30, "a")), true),
    makeTrace(chat("Be brief.", " why? ", words(0, 30, "b")), true),
    makeTrace(chat(system, "How?", words(0, 30, "c")), true, "", { group: "x" }),
    makeTrace(words(0, 30, "d"), true, "", { group: "x" }),
    makeTrace(words(2, 32, "d"), true),
    makeTrace(chat(system, "When?", words(0, 30, "e")), true),
    makeTrace(words(0, 30, "f"), true),
  ];
  expect(assignGroups(traces)).toEqual([0, 0, 1, 1, 1, 2, 3]);
});

test("the bundled locked sets hold every one of their traces, and gold_alt has 18 copies from gold_106", async () => {
  const [gold] = await lockedSets([]);
  const readSketches = (name) => {
    const { sizes, hashes } = readJsonFile(`${ROOT}/media/locked/${name}.json`).sketches;
    const all = unpackWholeNumbers(hashes);
    let end = 0;
    return sizes.map((size) => ({ size, hashes: all.subarray(end, (end += size)) }));
  };
  const inGold = (sketches) => sketches.filter((sketch) => gold.index.matches(sketch).length > 0).length;
  expect([readSketches("gold_106").length, readSketches("gold_alt").length]).toEqual([106, 198]);
  expect(inGold(readSketches("gold_alt"))).toBe(18);
  expect(inGold(readJsonFile(fixture("prose.json")).map((text) => computeSketch(bare(text))))).toBe(0);
});

test("a text is hashed as it was when the locked sets were sketched", async () => {
  const sketches = readJsonFile(`${ROOT}/media/locked/gold_106.json`).sketches;
  // Stock words of a scratchpad. Any change to the words or their hashes would unlock the sets unseen.
  const [hash] = computeSketch(bare("<SCRATCHPAD_REASONING>\nThe user is asking")).hashes;
  expect(unpackWholeNumbers(sketches.hashes)).toContain(hash);
});
