import { appendFileSync, existsSync, rmSync } from "node:fs";
import path from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { openSession } from "../../src/api";
import { jsonLines, scratchFolder, writeFile } from "../support/files";
import { tinyProbe } from "../support/lens";
import { randomTexts } from "../support/training";

const folder = scratchFolder();
const session = openSession({ device: "cpu", workspaceFolder: folder, onMessage: () => undefined });
afterAll(() => session.close());

const probe = tinyProbe({}, folder);
const toRows = (texts, prefix = "t") => texts.map((text, at) => ({ id: `${prefix}${at}`, text }));
const save = (name, rows) => writeFile(name, jsonLines(...rows), folder);
const rankByScore = async (file, by = probe) =>
  (await session.score({ file, probes: [by] })).toSorted((a, b) => b.scores.tiny - a.scores.tiny);

/** The hits, and how many traces were read for them. */
async function scan(input) {
  const totals = new Map();
  const onProgress = ({ title, total }) => title.startsWith("Reading") && totals.set(title, total);
  return { hits: await session.scan({ probe, ...input }, { onProgress }), read: [...totals.values()] };
}

test("the top hits are those of score, at exact precision, though most traces are read only at fast", async () => {
  const file = save("many.jsonl", toRows(randomTexts(120, 4, 1)));
  // This lens has no blocks, and so passes the self-check of `fast`.
  const probe = tinyProbe({ hook: "blocks.0.hook_resid_pre" });
  const best = (await rankByScore(file, probe)).slice(0, 5);
  const { hits, read } = await scan({ file, probe, top: 5 });
  expect(read).toEqual([120, 16]);
  expect(hits[0]).not.toHaveProperty("precision");
  expect(hits.map(({ id }) => id)).toEqual(best.map(({ id }) => id));
  hits.forEach(({ score }, at) => expect(score).toBeCloseTo(best[at].scores.tiny, 4));
  expect(hits[0]).toMatchObject({ percentile: null, turn: 0 });
  expect(await scan({ file, probe, top: 5 })).toEqual({ hits, read: [] });
});

test("without a number, the hits are the flagged traces, with their percentiles", async () => {
  const file = save("calm.jsonl", toRows(randomTexts(40, 8, 2)));
  const out = path.join(folder, "calm.probe.json");
  await session.calibrate({ probe, files: [file], fpr: 0.1, out });
  const { hits } = await scan({ file, probe: out });
  expect(hits.map(({ percentile }) => Math.round(0.39 * percentile))).toEqual([39, 38, 37, 36]);
});

test("a scan reads only what is new, and takes up what its shards found", async () => {
  const file = save("growing.jsonl", toRows(randomTexts(20, 8, 3)));
  const shards = [await scan({ file, top: 3, shard: "1/2" }), await scan({ file, top: 3, shard: "2/2" })];
  expect(shards.map(({ read }) => read)).toEqual([[10], [10]]);
  appendFileSync(file, jsonLines(...toRows(randomTexts(4, 8, 4), "new")));
  const { hits, read } = await scan({ file, top: 3 });
  expect(read).toEqual([4]);
  expect(hits.map(({ id }) => id)).toEqual((await rankByScore(file)).slice(0, 3).map(({ id }) => id));
});

test("a followed file gives each hit once, and a row that is half written is no problem", async () => {
  const file = save("followed.jsonl", toRows(["the user will not"]));
  const [ids, errors, stop] = [[], [], new AbortController()];
  const options = {
    signal: stop.signal,
    onRow: ({ id }) => void ids.push(id),
    onMessage: ({ level, text }) => level === "error" && errors.push(text),
    onPartial: () => appendFileSync(file, parts.shift() ?? ""),
  };
  const parts = ['{"id": "late", "te', 'xt": "so it is"}\n'];
  const following = session.scan({ file, probe: tinyProbe({ threshold: -1e6 }), follow: true }, options);
  await vi.waitFor(() => expect(ids).toEqual(["t0", "late"]), 30_000);
  stop.abort();
  await expect(following).rejects.toThrow(/abort/i);
  expect(errors).toEqual([]);
});

test("a log is followed from before its first row, and across a rotation", async () => {
  const file = writeFile("rotated.jsonl", "", folder);
  const [ids, stop] = [[], new AbortController()];
  const add = (id) => appendFileSync(file, jsonLines({ id, text: `it is ${id}` }));
  const options = {
    signal: stop.signal,
    onRow: ({ id }) => void ids.push(id),
    onProgress: ({ title }) => title.startsWith("Waiting") && ids.length === 0 && add("early"),
    onPartial: () => ids.length === 1 && rmSync(file),
    onMessage: ({ text }) => text.includes("rotated.jsonl") && add("late"),
  };
  const following = session.scan({ file, probe: tinyProbe({ threshold: -1e6 }), follow: true }, options);
  await vi.waitFor(() => expect(ids).toEqual(["early", "late"]), 30_000);
  stop.abort();
  await expect(following).rejects.toThrow(/abort/i);
});

test("a hit names the turn and the passage that decide its score, and scores each turn", async () => {
  const replies = randomTexts(3, 24, 5);
  const messages = replies.flatMap((content) => [
    { role: "user", content: "Go on." },
    { role: "assistant", content },
  ]);
  const file = save("chat.jsonl", [{ messages }]);
  const [hit] = (await scan({ file, probe: tinyProbe({ pooling: "turn" }), top: 1 })).hits;
  expect(hit.turns.map(({ turn }) => turn)).toEqual([1, 3, 5]);
  const [best] = hit.turns.toSorted((a, b) => b.score - a.score);
  expect(hit).toMatchObject({ turn: best.turn, score: expect.closeTo(best.score, 6) });
  expect(messages[hit.turn].content).toContain(hit.passage);
  const [opening] = await rankByScore(save("cut.jsonl", [{ messages: messages.slice(0, 2) }]));
  expect(hit.turns[0].score).toBeCloseTo(opening.scores.tiny, 4);
});

test("a scan with no hit writes no file, and never replaces one of the user's", async () => {
  const file = save("quiet.jsonl", toRows(["it is so"]));
  const [quiet, out] = [tinyProbe({ threshold: 1e6 }), path.join(folder, "none.hits.jsonl")];
  expect((await scan({ file, probe: quiet, out })).hits).toEqual([]);
  expect(existsSync(out)).toBe(false);
  await expect(scan({ file, out: save("mine.jsonl", ["{}"]) })).rejects.toThrow(/exists already/);
});
