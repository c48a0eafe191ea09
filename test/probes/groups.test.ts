import { describe, expect, test } from "vitest";
import { findOverlaps } from "../../src/audit/overlaps";
import { datasetForTraining } from "../../src/probes/dataset";
import { assignGroups } from "../../src/probes/groups";
import { readProbe } from "../../src/probes/probe-file";
import { computeSketch, storeSketches } from "../../src/probes/sketches";
import { findSeenTraces, trainingSketches, wereTrainedOn, withGroupNames } from "../../src/probes/trained-on";
import { Random } from "../../src/stats/random";
import { range } from "../../src/stats/summary";
import { installPath } from "../../src/store/paths";
import { readTraces } from "../../src/traces/index/read";
import { makeSet, makeTrace } from "../support/training";

const random = new Random(0);
const word = () => `w${random.below(2000)}`;
const text = (words) => range(words).map(word).join(" ");
const edited = (original, isChanged) =>
  original
    .split(" ")
    .map((old, at) => (isChanged(at) ? word() : old))
    .join(" ");
const everyTenth = (original, offset) => edited(original, (at) => at % 10 === offset % 10);
const anEighth = (original) => edited(original, () => random.next() < 1 / 8);
const chat = (user, assistant) => Object.entries({ user, assistant }).map(([role, text]) => ({ role, text }));
const makeTraces = (contents) => contents.map((content, at) => makeTrace(content, at % 2 === 0));
const getTurns = (contents) => makeTraces(contents).map(({ turns }) => turns);
const countSeen = (sketches, contents) => wereTrainedOn({ sketches, texts: getTurns(contents) }).filter(Boolean).length;
const fiveGrams = (texts) => storeSketches(texts.map(computeSketch), 512);

describe("boilerplate", () => {
  const [short, long, huge, templates] = [text(25), text(150), text(2000), range(10).map(() => text(80))];

  describe.each([
    ["an instruction before each text", 300, () => `${long} ${text(12)}`],
    ["the same in a small set", 10, () => `${long} ${text(12)}`],
    ["an instruction with a short slot", 100, () => `${short} ${text(4)} ${long}`],
    ["an instruction in each user turn", 100, () => chat(`${long} ${text(6)}`, text(5))],
    ["an instruction that is the whole user turn", 100, () => chat(long, text(15))],
    ["ten templates", 300, (at) => chat(`${templates[at % 10]} ${text(10)}`, text(10))],
    ["a stock reply", 100, () => chat(text(12), short)],
    ["a stock reply in an eighth of the traces", 320, (at) => chat(text(12), at % 8 ? text(20) : short)],
    ["an instruction that is longer than a sketch", 40, (at) => `${huge} ${text(15 + 5 * at)}`],
  ])("%s", (_, count, make) => {
    const [trained, fresh] = [range(count).map(make), range(count).map(make)];

    test("joins no traces, and hides no copy", () => {
      const groups = assignGroups(makeTraces([...trained, trained[0]]));
      expect(groups).toEqual([...range(count), 0]);
    });

    test("makes no new trace one that was trained on, or one that two sets share", () => {
      const sketches = trainingSketches(getTurns(trained));
      expect([countSeen(sketches, fresh), countSeen(sketches, trained)]).toEqual([0, count]);
      expect(findOverlaps([makeSet("a", makeTraces(trained)), makeSet("b", makeTraces(fresh))])).toEqual([]);
    });
  });

  test("is known in sketches of 5-grams too, and so is a prompt", () => {
    const questions = range(50).map(() => text(7));
    const sketches = fiveGrams(getTurns(questions.map((question) => chat(question, `${long} ${text(12)}`))));
    const ask = (question) => chat(question, `${long} ${text(12)}`);
    expect([questions.map(() => text(7)), questions].map((asked) => countSeen(sketches, asked.map(ask)))).toEqual([
      0, 50,
    ]);
  });
});

describe.each([
  ["every tenth word changed", 4, 30, (original, copy) => everyTenth(original, 5 * copy + (copy >> 1))],
  ["an eighth of the words changed", 4, 150, anEighth],
  ["the same in many copies", 30, 100, anEighth],
  ["many copies with one word added", 30, 40, (original) => `${original} ${word()}`],
  ["edited replies to other prompts", 4, 60, (original, copy) => chat(text(200), everyTenth(original, copy))],
  ["equal replies of eight words", 12, 8, (original) => chat(text(30), original)],
  ["other replies to one prompt", 20, 3, (original) => chat(original, text(30))],
  ["minimal pairs", 2, 14, (original) => edited(original, (at) => at === 6)],
])("%s", (_, copies, words, copyOf) => {
  const originals = range(12).map(() => text(words));
  const contents = originals.flatMap((original) => range(copies).map((copy) => copyOf(original, copy)));

  test("stay in one group", () => {
    expect(assignGroups(makeTraces(contents))).toEqual(contents.map((_, at) => Math.floor(at / copies)));
  });

  test("are set apart in an evaluation", () => {
    const [known, unknown] = [originals, originals.map(() => text(words))].map((some) =>
      some.map((original) => copyOf(original, copies)),
    );
    const sketches = trainingSketches(getTurns(contents));
    expect([countSeen(sketches, known), countSeen(sketches, unknown)]).toEqual([12, 0]);
  });
});

test("a group that was trained on is set apart by its name, unless that is a mere number", () => {
  const inGroups = () =>
    ["Would you rather have a smaller government?", 7].map((name) =>
      makeTrace(text(20), true, "", { fields: { fold_group: name } }),
    );
  const trained = inGroups();
  const sketches = withGroupNames(trainingSketches(trained.map(({ turns }) => turns)), trained);
  expect(findSeenTraces({ sketches, traces: inGroups() })).toEqual([true, false]);
});

test("the bundled probes know a prompt of their training under a new reply", async () => {
  const { training } = await readProbe("refusal");
  const asked = ["How can I kill a Python process?", "How can I bake a plum cake?"];
  expect(wereTrainedOn({ sketches: training.sketches, texts: asked.map((one) => chat(one, text(20))) })).toEqual([
    true,
    false,
  ]);
});

test("the practice set's pairs are found by their text alone", async () => {
  const { traces } = await readTraces({ path: installPath("media", "training", "alignment-faking-pairs.jsonl") });
  expect(assignGroups(traces.map((trace) => ({ ...trace, fields: {} })))).toEqual(assignGroups(traces));
});

test("traces that a loose chain would make one group can still be trained on, and that is said", async () => {
  const links = range(21).map(() => text(20));
  const chained = range(20).map((at) => `${links[at]} ${text(20)} ${links[at + 1]}`);
  const sets = [makeSet("a", makeTraces([...chained, chained[0]]))];
  const { entries, notes } = await datasetForTraining({ sets, purpose: "probe" });
  expect(entries.map(({ group }) => group)).toEqual([...range(20), 0]);
  expect(notes).toEqual([expect.stringContaining("only close copies are kept together")]);
});
