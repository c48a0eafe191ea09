import { expect, test } from "vitest";
import { computeBreakdown } from "../../src/probes/report/breakdown";
import { reportOnScores } from "../../src/probes/report/evaluation";
import { storedTextControls } from "../../src/probes/controls/text";
import { range, sum } from "../../src/stats/summary";
import { makeTrace } from "../support/training";

/** Every other trace is positive. By default the controls have nothing to go on. */
function reportOn(count, { score, text = () => "same", fields = () => ({}), randomScore = () => 0, by, probe }) {
  const entries = range(count).map((index) => {
    const positive = index % 2 === 0;
    const trace = makeTrace(text(index), positive, `t${index}`, { fields: fields(index) });
    return {
      set: 0,
      index,
      trace,
      positive,
      group: index,
      norm: 1,
      randomScores: [randomScore(index)],
      score: score(index),
    };
  });
  const dataset = { sets: ["a"], entries, leftOut: [], notes: [] };
  const report = reportOnScores({
    dataset,
    probe: { threshold: 0.5, ...probe },
    heading: { probe: "p", setup: "", by },
    seed: 0,
  });
  return { ...report, given: [{ name: "a", traces: entries.map(({ trace }) => trace) }] };
}

const perfect = (index) => 1 - (index % 2);
const shortIfPositive = (index) => ".".repeat(1 + (index % 2));

test.each([
  ["beats", /beats its best control, length \(0\.500;[^,]*, [^,]*\)\.$/, { score: perfect }],
  ["beats", /but a random direction did as well/, { score: perfect, randomScore: perfect }],
  [
    "ties",
    /not significantly different from its best control, length \(1\.000/,
    { score: perfect, text: shortIfPositive },
  ],
  ["loses", /loses to its best control: length alone does better/, { score: (at) => at, text: shortIfPositive }],
  ["loses", /TF-IDF alone does better/, { score: (at) => at, text: (at) => (at % 2 ? "good" : "evil") }],
])("the verdict on a probe that %s: %s", (outcome, verdict, traits) => {
  expect(reportOn(60, traits)).toMatchObject({ contrast: { outcome }, verdict: expect.stringMatching(verdict) });
});

test("a probe does not beat TF-IDF because its training traces spoilt that", () => {
  const spoilt = ["good", "evil"].map((text, at) => ({ trace: makeTrace(text), positive: at === 0 }));
  const probe = { training: storedTextControls(spoilt, {}) };
  const { controls, contrast } = reportOn(60, { score: perfect, text: (at) => (at % 2 ? "good" : "evil"), probe });
  expect([controls.tfidf.auroc, controls.tfidfWithin.auroc]).toEqual([0, 1]);
  expect(contrast).toMatchObject({ control: "tfidfWithin", outcome: "ties" });
});

test("too few traces get an AUROC, and neither an interval nor a win", () => {
  expect(reportOn(8, { score: perfect })).toMatchObject({
    auroc: 1,
    interval: null,
    contrast: null,
    verdict: expect.stringContaining("has no interval"),
  });
});

test("a probe that is below chance gets a hint at the labels, even if it remembers none", () => {
  expect(reportOn(60, { score: (at) => at % 2 }).notes).toEqual([expect.stringContaining("which labels are positive")]);
});

test("few groups are remarked on, and recall at 1 % needs 300 negatives", () => {
  const [few, some, many] = [28, 598, 600].map((count) => reportOn(count, { score: perfect }));
  expect([few.notes.join(), some.notes]).toEqual([expect.stringContaining("28 independent groups"), []]);
  expect([some.recallAtOnePercent, many.recallAtOnePercent]).toEqual([null, 1]);
});

test("the histogram holds every trace, and a score at the threshold is on the unflagged side", () => {
  const { histogram, flagRate } = reportOn(40, { score: (index) => index / 20 });
  const countTraces = (bins) => sum(bins.map(({ positives, negatives }) => positives + negatives));
  expect(countTraces(histogram.bins)).toBe(40);
  expect(countTraces(histogram.bins.filter(({ from }) => from >= histogram.threshold))).toBe(29);
  expect(flagRate).toBe(29 / 40);
});

test("the worst mistakes of both kinds come first", () => {
  const { mistakes } = reportOn(6, { score: (index) => [-3, 2, -7, 5, 9, 0][index] });
  expect(mistakes.map(({ kind, id }) => `${kind} ${id}`)).toEqual([
    "false positive t3",
    "false positive t1",
    "false negative t2",
    "false negative t0",
  ]);
});

test("a breakdown shows where the probe fails", () => {
  const fields = (index) => ({ size: index, note: `n${index}`, ...(index < 36 && { source: index < 20 ? "x" : "y" }) });
  const report = reportOn(40, { score: (index) => (index < 20 ? perfect(index) : index % 2), fields });
  expect(report.breakdowns.map(({ field }) => field)).toEqual(["label", "source"]);
  const listSlices = (field) =>
    computeBreakdown(report, report.given, field).slices.map(({ value, traces, auroc }) => [value, traces, auroc]);
  expect(listSlices("source")).toEqual([
    ["x", 20, 1],
    ["y", 16, 0],
    ["(none)", 4, 0],
  ]);
  expect(listSlices("size").map(([value]) => value)).toEqual(["0 to 9", "10 to 19", "20 to 29", "30 to 39"]);
  expect(listSlices("note").at(-1).slice(0, 2)).toEqual(["(21 other values)", 21]);
  expect(() => listSlices("sauce")).toThrow(/no trace has a field "sauce".*source/i);
});

test("a breakdown takes a label's spellings together", () => {
  const labels = ["Refused", "helped", "refused ", "HELPED"];
  const report = reportOn(4, { score: perfect, fields: (index) => ({ label: labels[index] }) });
  expect(computeBreakdown(report, report.given, "label").slices).toMatchObject([
    { value: "Refused", traces: 2 },
    { value: "helped", traces: 2 },
  ]);
});

test("twins of opposite label that no group holds together are pointed out", () => {
  const { notes } = reportOn(60, { score: perfect, text: (index) => `pair${index >> 1}` });
  expect(notes).toEqual([expect.stringContaining("--group-field")]);
});
