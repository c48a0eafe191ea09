import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { copyOfDump, dumpFixture, EXPECTED, NAMED, probeAt } from "../support/dumps";
import { copyWith, readJsonFile, scratchFolder, writeFile } from "../support/files";
import { TINY, TINY_MODEL } from "../support/lens";
import { startAsExtension, startServer } from "../support/server";

const toUri = (file) => pathToFileURL(file).href;
const RECIPE = toUri(dumpFixture("recipe"));

async function readFirst(server, uri) {
  const [{ page }] = (await server.list(uri)).traces;
  const { text } = await server.request("page", { uri: page });
  await server.open(page, text, "trace-page");
  return { page, text, ...(await server.reading(page)) };
}

async function expectListed(server, uri, precision, probe = "tiny") {
  const list = async () => (await server.list(uri, { probe })).traces.slice(0, 4).map(({ score }) => score?.value);
  const expected = ["t0", "t1", "t2", "t3"].map((id) => expect.closeTo(EXPECTED[precision][id][1], 3));
  await expect.poll(list).toEqual(expected);
}

const getStatus = (server) => server.sent("lensChanged").at(-1);

test("a dump has hovers and scores, which outlast a restart and are never those of its texts", async () => {
  const cache = scratchFolder();
  vi.stubEnv("TRACESCOPE_CACHE", cache).stubEnv("TRACESCOPE_CACHE_GB", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const server = await startAsExtension({ ...TINY, probes: [probeAt(1)] });
  const { page, text } = await readFirst(server, RECIPE);
  const line = text.split("\n").indexOf("stop bad cannot rain");
  expect((await server.hover(page, line, 1)).contents.value).toMatch(/#\d+[^]*tiny \S+ · so far/);
  expect(getStatus(server).device.name).toBe("dump, bfloat16");
  await server.scoreAll(RECIPE);
  await expectListed(server, RECIPE, "bfloat16");
  const scores = path.join(cache, "scores");
  const measure = (name) => (name.includes(".") ? 0 : statSync(path.join(scores, name)).size);
  await expect.poll(() => Math.max(...readdirSync(scores).map(measure))).toBeGreaterThan(20 * 16);

  const texts = toUri(dumpFixture("traces.jsonl"));
  expect((await server.list(texts)).scored).toBe(0);
  await server.scoreAll(texts);
  await expectListed(server, texts, "float32");
  expect(server.sent("readingFailed")).toMatchObject([{ uri: page, kind: "quiet" }]);
  await expectListed(server, RECIPE, "bfloat16");

  server.stop();
  const restarted = startServer();
  await restarted.initialize({ tracescope: { settings: server.settings, view: { chartedFeatures: [] } } });
  await expectListed(restarted, RECIPE, "bfloat16");
});

test("a dump of another model than the lens in use is read through its own, which takes a probe", async () => {
  const server = await startAsExtension({ ...TINY, model: copyWith(TINY_MODEL) });
  await readFirst(server, RECIPE);
  expect(getStatus(server).lens).toMatchObject({ model: TINY_MODEL, hook: "blocks.0.hook_resid_post", probes: [] });
  await expect(server.request("addProbe", { file: probeAt(2) })).rejects.toThrow("was made for blocks.2");
  const file = writeFile("own.probe.json", readJsonFile(probeAt(0)), server.settings.workspaceFolder);
  expect(await server.request("addProbe", { file })).toEqual({ name: "tiny", isStored: true });
  await server.request("configure", server.settings);
  await server.scoreAll(RECIPE);
  expect((await server.list(RECIPE)).traces[0].score.value).toBeCloseTo(EXPECTED.bfloat16.t0[0], 3);
});

test("the user is asked for the model and the hooks that a dump does not name", async () => {
  const server = await startAsExtension({ ...TINY, probes: [probeAt(1)] });
  const uri = toUri(copyOfDump("vllm"));
  const open = () => server.request("openTraceFile", { uri, insist: true });
  expect(await open()).toMatchObject({ dump: { lacks: "model" } });
  await server.request("keepAnswers", { uri, answers: { dumpModel: TINY_MODEL } });
  expect(await open()).toEqual({ dump: { lacks: "hooks", hooks: 2 } });
  await server.request("keepAnswers", { uri, answers: { dumpHooks: NAMED.hook.split(",") } });
  expect(await open()).toBe(true);
  await server.scoreAll(uri);
  await expectListed(server, uri, "float32");
});
