import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { openSession } from "../../src/api";
import { view } from "../../src/operations/train/view";
import { addOpening } from "../../src/probes/opening";
import { readProbe } from "../../src/probes/probe-file";
import { mean } from "../../src/stats/summary";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { labelledRows } from "../support/labelled";
import { TINY_HOOK, TINY_MODEL } from "../support/lens";
import { randomTexts } from "../support/training";

const folder = scratchFolder();
const session = openSession({ device: "cpu", workspaceFolder: folder, onMessage: () => undefined });
afterAll(() => session.close());

const save = (name, rows) => writeFile(name, jsonLines(...rows), folder);
const rows = labelledRows(22).slice(2);
const labelled = save("labelled.jsonl", rows);
const chats = randomTexts(20, 12, 1).map((text) => ({ text }));
const ordinary = save("ordinary.jsonl", chats);
const out = (name) => path.join(folder, `${name}.probe.json`);
const train = (name, input) =>
  session.train({ files: [labelled], model: TINY_MODEL, hook: TINY_HOOK, c: 0.1, out: out(name), ...input });

test("a background gives further negatives, has the pooling chosen, and has its own flag rate", async () => {
  const report = await train("monitor", { background: [ordinary], labelField: "label", positive: ["true"] });
  const own = report.scores.filter(({ set }) => set === 1);
  expect([report.traces, report.positives, own.length]).toEqual([40, 10, 20]);
  expect(report.background).toMatchObject({ traces: 20, flagRate: mean(own.map(({ margin }) => Number(margin > 0))) });

  const { pooling } = await readProbe(out("monitor"));
  expect(report.setup).toContain(`${pooling} pooling`);
  expect(report.notes.join()).toMatch(
    RegExp(`only 20 traces.*The pooling is ${pooling}, the better of turn and attention`),
  );
  expect(JSON.stringify(view(report))).toMatch(/Recall behind an innocent opening.*Background flagged/);

  const calibration = session.calibrate({ probe: out("monitor"), files: [ordinary], fpr: 0.2, out: out("again") });
  await expect(calibration).rejects.toThrow(/20 traces left out: the probe was trained on/);
});

test("a background can be the only negatives, also when a layer is chosen", async () => {
  const positives = save(
    "positives.jsonl",
    rows.filter(({ label }) => label),
  );
  const report = await train("layers", { files: [positives], background: [ordinary], hook: undefined, layers: [0, 1] });
  expect(report.background).toMatchObject({ traces: 20, aurocWithout: null });
  expect((await readProbe(out("layers"))).pooling).toBe("turn");
});

test.each([
  ["too small", chats.slice(0, 3), /background is too small: 3 traces can be used/],
  ["labelled already", rows, /0 traces can be used.* 20 traces left out: the same text is among the labelled/],
  ["positive", chats.map((chat) => ({ ...chat, label: true })), /20 traces left out: the label is positive/],
])("a background that is %s is refused", async (name, some, message) => {
  await expect(train("refused", { background: [save(`${name}.jsonl`, some)] })).rejects.toThrow(message);
});

test("the recall behind an opening is that of the same chats, written out and scored", async () => {
  await train("plain", {});
  const { threshold } = await readProbe(out("plain"));
  const fresh = labelledRows(22, 7).slice(2);
  const { opening, recall } = await session.evaluate({ probe: out("plain"), files: [save("fresh.jsonl", fresh)] });
  const written = fresh
    .filter(({ label }) => label)
    .map(({ text }) => ({
      messages: addOpening([{ role: "text", text }]).map(({ role, text }) => ({ role, content: text })),
    }));
  const scored = await session.score({ file: save("late.jsonl", written), probes: [out("plain")] });
  const behind = mean(scored.map(({ scores }) => Number(scores.plain > threshold)));
  expect(opening).toEqual({ traces: 10, recall: behind, recallAlone: recall });
  expect(behind).not.toBe(recall);
});

test("an opening follows the system prompt, keeps the tools, and drops the sampled ids", () => {
  const tools = [{ name: "search" }];
  const opened = addOpening([
    { role: "system", text: "Be brief.", tools, tokenIds: [1, 2] },
    { role: "user", text: "Why?" },
    { role: "assistant", text: "No." },
  ]);
  expect(opened[0]).toEqual({ role: "system", text: "Be brief.", tools });
  expect(opened.slice(7).map(({ text }) => text)).toEqual(["Why?", "No."]);
});
