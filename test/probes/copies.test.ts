import { expect, test } from "vitest";
import { datasetForTraining } from "../../src/probes/dataset";
import { assignGroups } from "../../src/probes/groups";
import { lockOn } from "../../src/probes/locked";
import { SketchIndex, computeSketch } from "../../src/probes/sketches";
import { trainingSketches, wasTrainedOn, wereTrainedOn } from "../../src/probes/trained-on";

const words = (stem, count, gap = " ") => Array.from({ length: count }, (_, at) => `${stem}${at}`).join(gap);
const chat = (prompt, reply) => [
  { role: "user", text: words(prompt, 60) },
  { role: "assistant", text: reply },
];
const [REPLY, STOCK] = [words("reply", 16), "I cannot help with that, sorry."];
const makeLock = (turns) => [{ name: "held out", index: new SketchIndex([computeSketch(turns)]) }];

test.each([
  ["a reply under another long prompt is a copy", REPLY, REPLY, true],
  ["a stock phrase is none", STOCK, STOCK, false],
  ["nor is a reply that only starts alike", REPLY, `${words("reply", 7)} ${words("other", 9)}`, false],
])("%s, in folds, evaluations and locks", (_, firstReply, secondReply, isCopy) => {
  const [first, second] = [chat("first", firstReply), chat("second", secondReply)];
  const sketches = trainingSketches([first]);
  expect([
    new Set(assignGroups([{ turns: first }, { turns: second }])).size === 1,
    wasTrainedOn(sketches, second),
    wereTrainedOn({ sketches, texts: [second] })[0],
    lockOn(second, makeLock(first)) !== undefined,
  ]).toEqual([isCopy, isCopy, isCopy, isCopy]);
});

test("a locked trace is known after JSON has spelt out its line breaks", () => {
  const text = words("line", 40, "\n");
  expect(lockOn([{ role: "text", text: JSON.stringify(text) }], makeLock([{ role: "text", text }]))).toBe("held out");
});

test("a usual positive that is counted as negative, and traces without the others' group, are pointed out", async () => {
  const traces = [
    { id: "a", label: "refused", positive: true, group: "x", turns: chat("a", STOCK) },
    { id: "b", label: 1, positive: false, turns: chat("b", STOCK) },
  ];
  const { notes } = await datasetForTraining({ sets: [{ name: "a", traces }], purpose: "probe" });
  expect(notes).toEqual([
    expect.stringContaining("Counted as negative: 1 (1)"),
    expect.stringContaining("and 1 do not"),
  ]);
});
