import { readFileSync } from "node:fs";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { openSession } from "../../src/api";
import { readProbe } from "../../src/probes/probe-file";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { labelledFile, labelledRows } from "../support/labelled";
import { analyse, open, TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";
import { randomTexts } from "../support/training";
import { describeVerdictBriefly } from "../../src/analysis/wording";

const folder = scratchFolder();
const session = openSession({ device: "cpu", workspaceFolder: folder, onMessage: () => undefined });
afterAll(() => session.close());

const texts = randomTexts(60, 12, 1);
const save = (name, rows) => writeFile(name, jsonLines(...rows), folder);
const background = save(
  "ordinary.jsonl",
  texts.map((text) => ({ text })),
);
const probe = tinyProbe({}, folder);
const out = (name) => path.join(folder, `${name}.probe.json`);

test("a calibrated probe keeps its scores, flags the share that was asked for, and gives percentiles", async () => {
  const result = await session.calibrate({ probe, files: [background], fpr: 0.1, out: out("calm") });
  expect(result).toMatchObject({ rate: 0.1, traces: 60, probe: "calm" });
  expect(readFileSync(out("calm"), "utf8")).not.toContain(folder);

  const rows = await session.score({ file: background, probes: [probe, out("calm")] });
  expect(rows.map(({ scores }) => scores.calm)).toEqual(rows.map(({ scores }) => scores.tiny));
  const ranked = rows.toSorted((a, b) => b.scores.calm - a.scores.calm);
  expect((await readProbe(out("calm"))).threshold).toBeCloseTo((ranked[5].scores.calm + ranked[6].scores.calm) / 2);

  const { curves } = await analyse(await open({ probes: [out("calm")] }), texts[Number(ranked[3].id)]);
  expect(describeVerdictBriefly(curves[0])).toMatch(/\d p94\.9, flagged$/);
});

test("a background that is too small, all positive or trained on is refused with its cause", async () => {
  const calibrate = (input) => session.calibrate({ probe, fpr: 0.1, out: out("refused"), ...input });
  await expect(calibrate({ files: [background], fpr: 0.01 })).rejects.toThrow(
    /needs at least 300 ordinary traces, and 60 traces can be used.*a rate of 0.05 or more/,
  );
  const positives = texts.map((text) => ({ text, label: 1 }));
  await expect(calibrate({ files: [save("positives.jsonl", positives)] })).rejects.toThrow(
    /60 traces left out: the label is positive/,
  );
  await expect(calibrate({ files: [background], fpr: 1 })).rejects.toThrow(/such as 0.01 for 1 %/);
  await expect(calibrate({ files: [background], out: probe })).rejects.toThrow(/an input is never replaced/);

  const training = writeFile("training.jsonl", labelledFile(40), folder);
  await session.train({ files: [training], model: TINY_MODEL, hook: TINY_HOOK, c: 1, out: out("trained") });
  const seen = save(
    "seen.jsonl",
    labelledRows(40).map(({ text }) => ({ text })),
  );
  await expect(calibrate({ probe: out("trained"), files: [seen] })).rejects.toThrow(
    /40 traces left out: the probe was trained on/,
  );
  expect(await calibrate({ probe: out("trained"), files: [seen, background] })).toMatchObject({ traces: 60 });
});
