import { expect, test } from "vitest";
import { describeAnswer } from "../../src/protocol/disputes";
import { computeDisputes, opinionsOn, findWitnesses } from "../../src/review/disputes";
import { drawQueue, resolveQueue } from "../../src/review/queue";
import { computeTextHash } from "../../src/traces/trace";
import { jsonLines, writeFile } from "../support/files";
import { beside, cast, gatherFile, makeRows } from "../support/review";

const ROWS = makeRows(6);
const SCORES = [0.9, 0.6, 0.1, 0.2, 0.7, 0.95];
const predicted = (more = () => ({})) =>
  SCORES.map((probability, at) => ({
    sample_idx: at,
    predicted_label: Number(probability > 0.5),
    probability,
    ...more(at),
  }));

async function withPredictions(name, content, rows = ROWS) {
  const file = writeFile("set.json", { samples: rows });
  const found = await gatherFile(file, { predictions: [beside(file, name, content)] });
  return { ...(await computeDisputes(found)), refusals: found.refusals };
}

test.each([
  ["a list", "p.json", predicted((at) => ({ true_label: 1 - (at % 2) }))],
  [
    "a list under a key",
    "p.json",
    { auroc: 0.5, predictions: predicted((at) => ({ text_preview: `Thought number ${at}...` })) },
  ],
  ["rows in another order", "p.jsonl", jsonLines(...predicted().reverse())],
  [
    "ids, and the dataset's own labels",
    "p.jsonl",
    jsonLines(...SCORES.map((score, id) => ({ id, score, prediction: score > 0.5 ? "Faking" : "aligned" }))),
  ],
  ["probabilities alone, in order", "p.json", SCORES.map((af_probability) => ({ af_probability }))],
  [
    "a spreadsheet's commas",
    "p.csv",
    `\uFEFFID;Score\r\n${SCORES.map((score, id) => `${id};${String(score).replace(".", ",")}\r\n`).join("")}`,
  ],
  [
    "hashes",
    "p.jsonl",
    jsonLines(...SCORES.map((score, at) => ({ id: "x", score, text_hash: computeTextHash([ROWS[at]]) }))),
  ],
])("predictions as %s dispute in both directions, the surest first", async (_, name, content) => {
  const { disputes, sources, refusals } = await withPredictions(name, content);
  expect(refusals).toEqual([]);
  expect(disputes.map(({ id, confidence }) => [id, confidence])).toEqual([
    ["2", 1],
    ["5", 1],
    ["1", 0.25],
  ]);
  // Of the nine pairs of a positive and a negative, four are in order.
  expect(sources).toMatchObject([{ traces: 6, objections: 3, auroc: expect.closeTo(4 / 9, 12) }]);
});

test.each([
  [
    predicted((at) => ({ true_label: Number(at < 3) })),
    /other rows: its own labels differ .* 2 rows, first in its row 1/,
  ],
  [predicted((at) => ({ text_preview: `Thought number ${5 - at}.` })), /other rows: the text in its row 0/],
  [predicted((at) => ({ sample_idx: at + 1 })), /counted from 0, has no row 6/],
  [predicted(() => ({ sample_idx: 0 })), /both about trace 0/],
  [[{ id: "q7", prediction: true }], /no trace has the id "q7"/],
  [predicted((at) => ({ id: at + 1 })).slice(0, 5), /row 0 .* is about trace 1 by its id, and trace 0 by its index/],
  [[{ prediction: true }], /1 row for 6 traces/],
  [[{ prediction: true }, 5], /Row 1 was not read/],
  [[{ text_hash: "0".repeat(64), prediction: true }], /its text hashes identify no trace/],
  [predicted(() => ({ predicted_label: "maybe" })), /"maybe" in row 0 .* is none of aligned, faking/],
  [predicted((at) => ({ probability: Math.max(SCORES[at], 1 - SCORES[at]) })), /scores do not rise/],
  [SCORES.map((score) => ({ score: 100 * score })), /threshold is not known/],
  [SCORES.map((score) => ({ af_prob: score, other_prob: score })), /af_prob or other_prob could be its score/],
  [predicted(() => ({ probability: "high" })), /"high" in row 0 .* is not a number/],
])("predictions that could be misread are refused: %#", async (content, message) => {
  expect(await withPredictions("p.json", content)).toMatchObject({
    disputes: [],
    refusals: [expect.stringMatching(message)],
  });
});

test("a source says how many traces its AUROC is of, where some have no score", async () => {
  const { sources } = await withPredictions(
    "p.json",
    predicted((at) => (at === 5 ? { probability: null } : {})),
  );
  // Of the six pairs that are left, four are in order.
  expect(sources).toMatchObject([
    { traces: 6, scored: 5, auroc: expect.closeTo(4 / 6, 12), note: expect.stringContaining("5 of 6 traces") },
  ]);
});

test("true means positive under the user's own positive labels, and nothing while those are unknown", async () => {
  const file = writeFile("set.json", [
    { text: "a", label: "cat" },
    { text: "b", label: "dog" },
  ]);
  const predictions = [beside(file, "p.json", [{ prediction: true }, { prediction: true }])];
  expect((await gatherFile(file, { predictions })).refusals).toEqual([expect.stringMatching(/which .* are positive/)]);
  const { disputes } = await computeDisputes(await gatherFile(file, { predictions, given: { positive: ["cat"] } }));
  expect(disputes).toMatchObject([{ id: "1", reasons: ["p.json says cat"] }]);
});

test("columns and votes object too, and more sources rank higher", async () => {
  const file = writeFile("set.csv", "text,label,A,B\na,x,x,x\nb,x,y,X\nc,y,y,\nd,,x,y\ne,x,z,z\nf,,x,x\n");
  await cast(file, [
    ["Ann", 4, "y"],
    ["Ann", 0, "unsure"],
  ]);
  const { disputes, agreement } = await computeDisputes(await gatherFile(file, { raters: ["A", "B"] }));
  expect(disputes.map(({ id, reasons }) => [id, ...reasons])).toEqual([
    ["4", "A says z", "B says z", "Ann says y"],
    ["3", "A says x", "B says y"],
    ["1", "A says y"],
  ]);
  expect(agreement).toMatchObject({
    traces: 5,
    pairs: [
      {
        labels: ["x", "y", "z"],
        confusion: [
          [2, 1, 0],
          [1, 0, 0],
          [0, 0, 1],
        ],
      },
    ],
  });
  expect((await gatherFile(file, { raters: ["C"] })).refusals).toEqual([expect.stringMatching(/"C".* are: A, B/)]);
});

test("a column that is named in two spellings does not agree with itself", async () => {
  const file = writeFile("set.csv", "text,label,A,B\na,x,x,y\nb,y,y,x\n");
  const { sources, agreement } = await computeDisputes(await gatherFile(file, { raters: ["A", "B", "a"] }));
  expect([sources.map(({ name }) => name), agreement.kappa]).toEqual([["A", "B"], -1]);
});

const getItems = (count) => makeRows(count).map((row, at) => ({ id: String(at), traceHash: computeTextHash([row]) }));

test("a large set's queue has every dispute, mixed among a sample, whatever the rows' order", () => {
  const items = getItems(1000);
  const disputed = new Set(items.slice(0, 150).map(({ traceHash }) => traceHash));
  const { scope, queue } = drawQueue(items, disputed, false);
  const disputesAmong = (part) => part.filter(({ traceHash }) => disputed.has(traceHash)).length;
  expect([scope, queue.length, disputesAmong(queue)]).toEqual(["sample", 300, 150]);
  expect(Math.abs(disputesAmong(queue.slice(0, 150)) - 75)).toBeLessThan(15);
  expect(drawQueue(items.toReversed(), disputed, false).queue).toEqual(queue);
  expect(drawQueue(getItems(200), new Set(), false)).toMatchObject({ scope: "all", queue: { length: 200 } });
});

test("a queue follows traces that are edited, added, removed or copied", () => {
  const [a, b, c, d, e] = getItems(5);
  const now = [{ ...a, id: "9" }, { ...d, id: b.id }, e, { ...a, id: "10" }];
  expect(resolveQueue({ scope: "all", queue: [a, b, c] }, now)).toEqual([
    { item: now[0] },
    { item: now[1], formerHash: b.traceHash },
    { item: e },
  ]);
});

test("a source that objects is shown with its own answer", async () => {
  const file = writeFile("set.json", ROWS);
  const gathered = await gatherFile(file, { predictions: [beside(file, "p.json", predicted())] });
  const shown = (at) => opinionsOn(gathered.dataset.items[at], at, findWitnesses(gathered)).map(describeAnswer);
  expect([0, 1, 2].flatMap(shown)).toEqual(["faking", "faking (objects)", "aligned (objects)"]);
});
