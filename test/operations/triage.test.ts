import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { openSession } from "../../src/api";
import { readProbe } from "../../src/probes/probe-file";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { labelledRows } from "../support/labelled";
import { TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";

const session = openSession({ device: "cpu", workspaceFolder: scratchFolder(), onMessage: () => undefined });
afterAll(() => session.close());

const unlabelled = (count, seed) => labelledRows(count, seed).map(({ id, text }) => ({ id, text }));
const about = (topic, hits) => hits.map(({ id }) => id).filter((id) => id.startsWith(topic));

/** Scans with a probe that flags everything. */
async function findHits(count, more = {}) {
  const folder = scratchFolder();
  const traffic = writeFile("traffic.jsonl", jsonLines(...unlabelled(count, 3)), folder);
  const input = {
    file: traffic,
    probe: tinyProbe({ threshold: -1e6 }, folder),
    out: path.join(folder, "t.hits.jsonl"),
  };
  const hits = await session.scan({ ...input, ...more });
  return { folder, input, hits, file: input.out, out: path.join(folder, "next.probe.json") };
}

test("decisions give a precision with Wilson's interval, can be taken back, and outlast a new scan", async () => {
  const { file, hits, input } = await findHits(12);
  const ids = hits.map(({ id }) => id);
  const listed = await session.listHits({ file });
  expect(listed.hits).toMatchObject(hits.map(({ id, score, passage }) => ({ id, score, passage, status: "open" })));

  await session.markHits({ file, confirm: ids.slice(0, 8), reject: [ids[11]], rater: "Ann" });
  const { precision } = await session.markHits({ file, reopen: [ids[7], ids[11]], rater: "Ann" });
  // scipy.stats.binomtest(7, 7).proportion_ci(method="wilson")
  expect(precision).toMatchObject({ rate: 1, answers: 7, interval: [expect.closeTo(0.64567, 4), 1] });

  await session.scan({ ...input, top: 2 });
  const kept = (await session.listHits({ file })).hits;
  expect(
    about(
      "",
      kept.filter(({ status }) => status === "confirmed"),
    ),
  ).toEqual(ids.slice(0, 7));
  await expect(session.markHits({ file, confirm: ["nobody"] })).rejects.toThrow(/no hit has the id "nobody"/);
  await expect(session.listHits({ file: input.file })).rejects.toThrow(/is not a file of hits/);
});

test("a blind review's votes and a judge's answers count too", async () => {
  const { file, hits, folder } = await findHits(4);
  expect(await session.startReview({ file, agreeing: 1 })).toMatchObject({ labels: ["no", "yes"] });
  await session.vote({ file, id: hits[0].id, label: "no", rater: "Bo" });
  const judge = writeFile("j.jsonl", jsonLines(...hits.map(({ id }, at) => ({ id, prediction: at < 3 }))), folder);
  const triage = await session.listHits({ file, judge });
  expect(triage.hits[0]).toMatchObject({ status: "rejected", by: ["Bo"], judge: true });
  expect([triage.precision.rate, triage.judge.rate]).toEqual([0, 0.75]);
});

test("a new scan keeps the hits that raters have been given, and a hit with a picture only once", async () => {
  const { file, input } = await findHits(4);
  await session.startReview({ file });
  await session.scan({ ...input, top: 1 });
  expect((await session.listHits({ file })).hits).toHaveLength(4);

  const content = [
    { type: "image_url", image_url: { url: "cat.png" } },
    { type: "text", text: "What is it?" },
  ];
  const messages = [
    { role: "user", content },
    { role: "assistant", content: "It is rain." },
  ];
  const pictured = { ...input, file: writeFile("p.jsonl", jsonLines({ id: "cat", messages })), out: `${file}.jsonl` };
  await session.scan(pictured);
  await session.markHits({ file: pictured.out, confirm: ["cat"] });
  await session.scan(pictured);
  expect((await session.listHits({ file: pictured.out })).hits).toMatchObject([{ id: "cat", status: "confirmed" }]);
});

test("a probe's flags are the disputes of a file without labels", async () => {
  const { input, hits } = await findHits(6);
  const probes = [tinyProbe({ threshold: (hits[1].score + hits[2].score) / 2 })];
  const { disputes } = await session.findDisputes({ file: input.file, probes });
  expect(about("", disputes)).toEqual(about("", hits.slice(0, 2)));
});

test("the decided hits train a probe, which is set beside the old one on what neither saw", async () => {
  const { file, hits, out, folder } = await findHits(50);
  await expect(session.trainOnHits({ file, out })).rejects.toThrow(/No hit is confirmed or rejected yet/);
  await session.markHits({ file, confirm: about("rain", hits) });
  await expect(session.trainOnHits({ file, out })).rejects.toThrow(/of one class: 25 confirmed and 0 rejected/);
  await session.markHits({ file, reject: about("soup", hits).slice(1) });
  const { comparison, traces } = await session.trainOnHits({ file, out });
  expect([traces, comparison.traces]).toEqual([49, 49]);
  expect(comparison).toMatchObject({ outcome: "beats", old: { probe: "tiny", negatives: { rate: 1 } } });

  const seen = writeFile("seen.jsonl", jsonLines(...labelledRows(30, 8)), folder);
  const probe = path.join(folder, "old.probe.json");
  await session.train({ files: [seen], model: TINY_MODEL, hook: TINY_HOOK, c: 1, out: probe });
  const both = await session.trainOnHits({ file, out, probe, withFiles: [seen], force: true });
  expect([both.traces, both.comparison.traces]).toEqual([79, 49]);
});

test("training keeps the old penalty, and takes no open hit for a negative of the background", async () => {
  const { file, input, out, folder } = await findHits(60, { out: undefined });
  const seen = writeFile("seen.jsonl", jsonLines(...labelledRows(30, 8)), folder);
  const probe = path.join(folder, "old.probe.json");
  await session.train({ files: [seen], model: TINY_MODEL, hook: TINY_HOOK, penalty: "l1", c: 1, out: probe });
  const hits = await session.scan({ ...input, probe, top: 20 });
  await session.markHits({ file, confirm: about("", hits.slice(0, 12)) });
  const { background, notes } = await session.trainOnHits({ file, out, background: [input.file], pooling: "turn" });
  expect(background.traces).toBe(40);
  expect(notes.join()).toMatch(/8 traces left out of the background/);
  expect((await readProbe(out)).training.penalty).toBe("l1");
});

test.each(["none", "mean"])("the hits of a dump with pooling %s train on its activations", async (pooling) => {
  const { input, file, out, folder } = await findHits(30, { out: undefined });
  const dump = path.join(folder, "dump.safetensors");
  await session.exportReadings({ file: input.file, model: TINY_MODEL, hooks: [TINY_HOOK], pooling, out: dump });
  const hits = await session.scan({ ...input, file: dump });
  expect(hits[0]).toMatchObject({ turn: pooling === "none" ? 0 : null, source: expect.stringContaining("dump") });
  await session.markHits({ file, confirm: about("rain", hits), reject: about("soup", hits) });
  const { notes, comparison } = await session.trainOnHits({ file, out });
  expect(notes.join()).toMatch(/Read from a (pooled )?dump/);
  expect(comparison.traces).toBe(30);
});
