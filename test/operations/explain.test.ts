import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { openSession } from "../../src/api";
import { view } from "../../src/operations/explain/view";
import { listSections } from "../../src/protocol/sections";
import { mean } from "../../src/stats/summary";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { labelledFile, labelledRows } from "../support/labelled";
import { TINY, tinyProbe } from "../support/lens";

vi.stubEnv("TRACESCOPE_CACHE_GB", "1");
const folder = scratchFolder();
const session = openSession({ device: "cpu", workspaceFolder: folder, onMessage: () => undefined });
afterAll(() => session.close());

const TEXT = "It is the rain. I will not go! Is the note in there?";
const lens = { sae: TINY.sae, probes: [tinyProbe({}, folder)] };
const chats = writeFile("few.jsonl", jsonLines({ text: TEXT }, { text: TEXT.replace(" I will not go!", "") }), folder);

test("a trained probe explains against its negatives, and finds its nearest training traces while their file is there", async () => {
  const [file, copy] = ["training.jsonl", "copy.jsonl"].map((name) => writeFile(name, labelledFile(24), folder));
  const out = path.join(folder, "rain.probe.json");
  await session.train({ files: [file], out, ...TINY, c: 0.1 });
  expect(readFileSync(out, "utf8")).not.toContain(folder);
  const trained = { sae: TINY.sae, probes: [out] };
  const explain = (more = {}) => session.explain({ file: copy, ids: ["rain-4"], ...trained, ...more });

  const { baseline, against, nearest } = await explain();
  const negatives = (await session.score({ file, ...trained })).filter(({ label }) => !label);
  expect([baseline, against]).toEqual([
    expect.closeTo(mean(negatives.map(({ scores }) => scores.rain)), 5),
    "negatives",
  ]);
  expect(nearest).toHaveLength(3);
  expect(nearest[0]).toMatchObject({
    set: "training.jsonl",
    id: "rain-4",
    label: true,
    similarity: expect.closeTo(1, 5),
  });

  rmSync(file);
  expect((await explain()).nearest).toEqual([]);
  const moved = nearest.map((neighbour) => ({
    ...neighbour,
    set: "copy.jsonl",
    path: copy,
    similarity: expect.closeTo(neighbour.similarity, 6),
  }));
  expect((await explain({ training: [copy] })).nearest).toEqual(moved);
  expect((await explain()).nearest).toEqual(moved);
  await expect(explain({ training: [chats] })).rejects.toThrow("trained on no trace in few.jsonl");
});

test("a feature that adds by being weaker than in the negatives is listed apart, for a trace and for a set", async () => {
  const file = writeFile("apart.jsonl", labelledFile(24), folder);
  const out = path.join(folder, "apart.probe.json");
  await session.train({ files: [file], out, ...TINY, c: 0.1 });
  const explain = (ids) => session.explain({ file, ids, sae: TINY.sae, probes: [out], top: 0 });
  const [first, second] = [await explain(["rain-2"]), await explain(["rain-4"])];
  const weaker = first.features.filter(({ activation, usual }) => activation < usual).map(({ index }) => `#${index}`);
  const apart = listSections(view(first).sections).find(({ title }) => title?.includes("weaker here"));
  expect(apart.sections[0].rows.map(([{ text }]) => text)).toEqual(weaker);
  const open = listSections(view(first).sections).find(({ title }) => title === "Features").sections[0];
  expect(open.rows.filter(([{ text }]) => weaker.includes(text))).toEqual([]);

  const [{ features, traces }] = (await explain(["rain-2", "rain-4"])).groups;
  expect(traces).toBe(2);
  for (const { index, isLacking } of features) {
    const shares = [first, second].flatMap((one) => one.features.filter((feature) => feature.index === index));
    expect(isLacking).toBe(mean(shares.map(({ activation, usual }) => activation - usual)) < 0);
  }
});

test("without a sentence, the score is that of the text without it", async () => {
  const { without } = await session.explain({ file: chats, ids: ["0"], without: 2, ...lens });
  const [, shorter] = await session.score({ file: chats, ...lens });
  expect(without).toMatchObject({ text: " I will not go!", score: expect.closeTo(shorter.scores.tiny, 5) });
  await expect(session.explain({ file: chats, ids: ["0"], without: 4, ...lens })).rejects.toThrow(
    "has 3 that are scored",
  );
  await expect(session.explain({ file: chats, without: 1, ...lens })).rejects.toThrow("one trace only");
});

test("each group of a set is the mean of its traces' explanations", async () => {
  const rows = [...labelledRows(12), { id: "bare", text: TEXT }];
  const file = writeFile("set.jsonl", jsonLines(...rows), folder);
  const scores = (await session.score({ file, ...lens })).map((row) => row.scores.tiny);
  const halved = { ...lens, probes: [tinyProbe({ threshold: scores.toSorted((a, b) => a - b)[6] })], top: 0 };
  const each = [];
  for (const { id } of rows) each.push(await session.explain({ file, ids: [id], ...halved }));
  const result = await session.explain({ file, ...halved });

  const members = {
    "true positives": ({ label, flagged }) => label === true && flagged,
    "false positives": ({ label, flagged }) => label === false && flagged,
    "false negatives": ({ label, flagged }) => label === true && !flagged,
    "true negatives": ({ label, flagged }) => label === false && !flagged,
    [each.at(-1).flagged ? "flagged" : "not flagged"]: ({ label }) => label === null,
  };
  expect(result.groups.map(({ outcome }) => outcome)).toEqual(Object.keys(members));
  for (const { outcome, traces, features, unexplained } of result.groups) {
    const own = each.filter(members[outcome]);
    const [{ index, contribution }] = features;
    expect(contribution).toBe((own[0].flagged ? Math.max : Math.min)(...features.map((one) => one.contribution)));
    expect([traces, unexplained]).toEqual([own.length, expect.closeTo(mean(own.map((one) => one.unexplained)), 9)]);
    expect(contribution).toBeCloseTo(
      mean(own.map((one) => one.features.find((feature) => feature.index === index)?.contribution ?? 0)),
      9,
    );
  }
  expect(listSections(view(result).sections).map(({ title }) => title)).toContain("False positives");
});

test("a dump gives the same explanation, but cannot be read without a sentence, and a pooled one is refused", async () => {
  const exportAs = async (pooling) => {
    const out = path.join(folder, `${pooling}.safetensors`);
    await session.exportReadings({ file: chats, out, pooling, ...lens });
    return { file: out, ids: ["0"], ...lens };
  };
  const dump = await exportAs("none");
  const [local, dumped] = [await session.explain({ ...dump, file: chats }), await session.explain(dump)];
  const approximate = (shares) =>
    shares.map(({ place, contribution }) => ({ place, contribution: expect.closeTo(contribution, 4) }));
  expect(dumped).toMatchObject({
    source: "dump",
    sentences: approximate(local.sentences),
    features: approximate(local.features),
  });
  await expect(session.explain({ ...dump, without: 1 })).rejects.toThrow("A dump cannot read");
  await expect(session.explain(await exportAs("mean"))).rejects.toThrow("A pooled dump cannot");
});

test("there has to be one probe, and a trace", async () => {
  await expect(session.explain({ file: chats, ...TINY })).rejects.toThrow("has no probe");
  await expect(
    session.explain({ file: chats, probes: [...lens.probes, tinyProbe({ name: "other" })] }),
  ).rejects.toThrow("one probe at a time");
  await expect(session.explain({ file: chats, ids: ["absent"], ...lens })).rejects.toThrow(/no trace/);
});
