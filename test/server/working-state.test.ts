import { readdirSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { beforeEach, expect, test, vi } from "vitest";
import { objectsIn, runCli } from "../support/cli";
import { jsonLines, readJsonFile, scratchFolder, writeFile } from "../support/files";
import { labelledRows } from "../support/labelled";
import { listEngines, TINY, TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";
import { startAsExtension, startServer } from "../support/server";

let cache;
beforeEach(() => {
  vi.stubEnv("TRACESCOPE_CACHE", (cache = scratchFolder()));
  vi.stubEnv("TRACESCOPE_CACHE_GB", "");
  return () => vi.unstubAllEnvs();
});

async function startWithTraces() {
  const server = await startAsExtension({ ...TINY, probes: [tinyProbe({ scale: 1 })] });
  const folder = server.settings.workspaceFolder;
  const file = writeFile("a.jsonl", jsonLines(...labelledRows(6)), folder);
  return { ...server, folder, file, uri: pathToFileURL(file).href };
}

async function restart({ stop, settings }) {
  stop();
  const server = startServer();
  await server.initialize({ tracescope: { settings, view: { chartedFeatures: [] } } });
  return server;
}

const scoreInTerminal = async ({ file, folder }) =>
  objectsIn((await runCli(["score", file, "--lens", "tiny", "--device", "cpu", "--json"], {}, folder)).stdout);
const listScores = async (server, uri, probe = "tiny") =>
  (await server.list(uri, { probe })).traces.map(({ score }) => score?.value);

async function read(server, page) {
  await server.open(page, (await server.request("page", { uri: page })).text, "trace-page");
  await server.reading(page);
}

test("a list shows the scores of the traces that a check of a probe has read", async () => {
  const server = await startWithTraces();
  await read(server, (await server.list(server.uri)).traces[0].page);
  expect(await listScores(server, server.uri)).toContain(undefined);
  await server.run("evaluate", { probe: tinyProbe({ name: "other" }), files: [server.file] });
  await expect.poll(() => listScores(server, server.uri)).not.toContain(undefined);
});

test("a list takes its scores from the readings in the cache, and keeps them when those are gone", async () => {
  const first = await startWithTraces();
  const expected = (await scoreInTerminal(first)).map(({ scores }) => scores.tiny);
  await expect.poll(() => listScores(first, first.uri)).toEqual(expected);

  const scores = path.join(cache, "scores");
  const measure = () =>
    statSync(
      path.join(
        scores,
        readdirSync(scores).find((name) => !name.includes(".")),
      ),
    ).size;
  await expect.poll(measure).toBeGreaterThan(6 * 16);
  rmSync(path.join(cache, "readings"), { recursive: true });
  const second = await restart(first);
  await read(second, (await second.list(first.uri)).traces[0].page);
  expect(await listScores(second, first.uri)).toEqual(expected);
});

test("Score All reads only the traces that have no score, and through the engine that is open", async () => {
  vi.stubEnv("TRACESCOPE_CACHE_GB", "0");
  const server = await startWithTraces();
  const scoreAll = async () =>
    (await server.request("runOperation", { operation: "score", input: { file: server.file } })).page.sections;
  await read(server, (await server.list(server.uri)).traces[0].page);
  const engines = listEngines(server.child.pid);
  expect(await scoreAll()).not.toEqual([]);
  expect([(await server.list(server.uri)).scored, listEngines(server.child.pid)]).toEqual([6, engines]);
  expect(await scoreAll()).toEqual([]);
});

test("a probe that has changed under its name gets none of its old scores", async () => {
  const server = await startWithTraces();
  await scoreInTerminal(server);
  await expect.poll(async () => (await server.list(server.uri)).scored).toBe(6);
  const [file] = readJsonFile(path.join(server.folder, "tracescope.json")).lenses.tiny.probes;
  tinyProbe({ scale: 1, weights: new Array(32).fill(0), bias: 7 }, path.dirname(file));
  await server.request("configure", server.settings);
  await expect.poll(() => listScores(server, server.uri)).toEqual(new Array(6).fill(7));
});

test("listing traces that were never read opens no lens, and a filter says how many it could not judge", async () => {
  const server = await startWithTraces();
  const list = await server.list(server.uri, { filter: "is:flagged is:negative" });
  expect(list).toMatchObject({ matches: 0, unjudged: 3, scored: 0 });
  expect([server.sent("lensChanged"), listEngines(server.child.pid)]).toEqual([[], []]);
});

test("a list that is sorted by score stays still while its traces are opened, until it is sorted again", async () => {
  const server = await startWithTraces();
  const arrangement = { uri: server.uri, order: "Lowest score first", filter: "", probe: "tiny" };
  const visited = [];
  for (let page = "", next; (next = await server.request("findInList", { ...arrangement, page, step: 1 }));) {
    await read(server, (page = next.page));
    if (visited.push(next.place) > 6) break;
  }
  expect(visited).toEqual([0, 1, 2, 3, 4, 5]);
  // A score reaches the list a moment after its trace's last token.
  await expect.poll(async () => (await server.list(server.uri, arrangement)).scored).toBe(6);
  const still = await server.list(server.uri, arrangement);
  expect(still.sortedAmong).toBeLessThan(still.scored);

  const sorted = await server.list(server.uri, { ...arrangement, sortedAt: 1 });
  const byScore = still.traces.toSorted((a, b) => a.score.value - b.score.value);
  expect(byScore).not.toEqual(still.traces);
  expect([sorted.traces.map(({ id }) => id), sorted.sortedAmong]).toEqual([byScore.map(({ id }) => id), 6]);
});

test("a filter that matches nothing says which term is at fault", async () => {
  const server = await startWithTraces();
  const explain = (filter) => expect.poll(async () => (await server.list(server.uri, { filter })).whyNoMatch);
  await explain("is:flaged").toMatch(/"is:flaged" is not a filter\. Use is:positive/);
  await explain("label:maybe").toMatch(/No label is "maybe"\. The labels are "false", "true"\./);
  await explain("score>0").toMatch(/No trace has "score>0" in its text/);
  await explain("rain").toBeUndefined();
});

test("an added probe is kept in tracescope.json, for the next server and for the command line", async () => {
  const first = await startWithTraces();
  const file = tinyProbe({ name: "mine" }, first.folder);
  expect(await first.request("addProbe", { file })).toEqual({ name: "mine", isStored: true });
  await first.request("addProbe", { file });
  const stored = () => readJsonFile(path.join(first.folder, "tracescope.json")).probes;
  expect(stored()).toEqual({ tiny: ["./tiny.probe.json"] });
  expect(Object.keys((await scoreInTerminal(first))[0].scores)).toEqual(["tiny", "mine"]);

  const second = await restart(first);
  const names = async () => (await second.request("checkSettings", first.settings)).probes.map(({ name }) => name);
  expect(await names()).toEqual(["tiny", "mine"]);
  await second.request("removeProbes", { files: await second.request("listAddedProbes") });
  expect([await names(), stored()]).toEqual([["tiny"], {}]);
});

test("an added probe that no longer fits, or is gone, does not keep its lens from opening", async () => {
  const server = await startWithTraces();
  const file = tinyProbe({ name: "mine" }, server.folder);
  await server.request("addProbe", { file });
  tinyProbe({ name: "mine", hook: "blocks.0.hook_resid_pre" }, server.folder);
  expect((await server.request("checkSettings", server.settings)).probes).toHaveLength(1);
  expect(server.sent("showMessage").at(-1).message).toMatch(/left out\. The probe "mine" was made for blocks\.0/);
  rmSync(file);
  expect((await server.request("checkSettings", server.settings)).probes).toHaveLength(1);
  expect(server.sent("showMessage").at(-1).message).toMatch(/left out\. .*tiny\.probe\.json/);
  expect(await server.request("listAddedProbes")).toEqual([file]);
});

test("only probes that fit are offered or added, and one from outside the workspace is not stored", async () => {
  const server = await startWithTraces();
  const [fitting, other] = [tinyProbe({ name: "mine" }), tinyProbe({ name: "other", hook: "blocks.0.hook_resid_pre" })];
  const files = [fitting, other, tinyProbe(), writeFile("no.probe.json", "{")];
  expect(await server.request("findFittingProbes", { files })).toMatchObject([{ name: "mine", file: fitting }]);
  await expect(server.request("addProbe", { file: other })).rejects.toThrow("runs only on its own lens");
  expect(await server.request("addProbe", { file: fitting })).toEqual({ name: "mine", isStored: false });
  expect(readJsonFile(path.join(server.folder, "tracescope.json")).probes).toBeUndefined();
});

test("a lens is found again by its parts, and another of its name gets a free one", async () => {
  const server = await startAsExtension();
  const parts = { model: TINY_MODEL, hook: TINY_HOOK };
  const { name } = await server.request("nameLens", parts);
  await server.request("addLens", { name, parts });
  expect(await server.request("nameLens", parts)).toEqual({ name, exists: true });
  expect(await server.request("nameLens", { ...parts, adapters: ["some/lora"] })).toEqual({
    name: `${name}-2`,
    exists: false,
  });
});
