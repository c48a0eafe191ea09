import { appendFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { URI } from "vscode-uri";
import { parsePageAddress, buildPageUri } from "../../src/api/editor/files/pages";
import { fixture, jsonLines, readJsonFile, scratchFolder, writeFile } from "../support/files";
import { TINY, TINY_HOOK, TINY_MODEL } from "../support/lens";
import { at, startAsExtension, startServer } from "../support/server";
import { TRAINING } from "../support/training";

const { usage } = readJsonFile(fixture("expected", "features.json"));
const { feature, strongest } = usage.features[1];
const rows = TRAINING.traces.map(({ turns, label }) => ({ text: turns[0].text, label }));

const ask = ({ connection }, what, uri, position, rest = {}) =>
  connection.sendRequest(`textDocument/${what}`, { textDocument: { uri }, position, context: {}, ...rest });
const textIn = (text, { start, end }) => text.split("\n")[start.line].slice(start.character, end.character);

/** With the page of the trace in which the feature is strongest, and a place in that token. */
async function withPage(lens) {
  vi.stubEnv("TRACESCOPE_CACHE", scratchFolder()).stubEnv("TRACESCOPE_CACHE_GB", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const server = await startAsExtension(lens);
  const file = writeFile("set.jsonl", jsonLines(...rows));
  const read = async (uri) => {
    const { text } = await server.request("page", { uri });
    await server.open(uri, text, "trace-page");
    return { text, ...(await server.reading(uri)) };
  };
  await server.notify("setView", { feature, chartedFeatures: [feature] });
  const uri = buildPageUri(file, String(strongest[0][0]));
  const { tokens } = await read(uri);
  const { range } = tokens.find(({ features }) => features?.[0] > strongest[0][1] - 1e-3) ?? tokens[1];
  const position = at(range.end.line, range.end.character - 1);
  return { ...server, file, dataset: URI.file(file).toString(), uri, range, position, read };
}

test("references are the strongest tokens of the highlighted feature, in that order however they are sorted", async () => {
  const server = await withPage();
  const found = await ask(server, "references", server.uri, server.position);
  expect(found.slice(0, 5).map(({ uri }) => parsePageAddress(uri))).toMatchObject(
    strongest.map(([id]) => ({ file: server.file, id: String(id) })),
  );
  expect(found.map(({ uri }) => uri).sort()).toEqual(found.map(({ uri }) => uri));
  expect(found[0].range).toEqual(server.range);
  const { tokens } = await server.read(found[1].uri);
  expect(tokens.find(({ range }) => range.start.character === found[1].range.start.character).features[0]).toBeCloseTo(
    strongest[1][1],
    3,
  );

  // An edit of the file is followed. The new trace starts as the strongest does, and so has its peak.
  appendFileSync(server.file, jsonLines({ text: `${rows[strongest[0][0]].text} and so on`, label: true }));
  await expect
    .poll(() => server.request("featureUsage", { feature, dataset: server.dataset, reach: "cached" }))
    .toMatchObject({ traces: 61, unread: 1 });
  expect(await ask(server, "references", server.uri, server.position)).toHaveLength(found.length + 1);
});

test("the definition is the page of the token's strongest feature, unless the highlighted one fires there", async () => {
  const server = await withPage();
  const { uri, position, dataset } = server;
  const defined = async () =>
    Object.fromEntries(new URLSearchParams(URI.parse((await ask(server, "definition", uri, position)).uri).query));
  expect(await defined()).toEqual({ feature: String(feature), dataset });
  await server.notify("setView", { chartedFeatures: [] });
  const all = await server.request("featuresAt", { uri, position });
  const figures = all.map(({ figure }) => Number(figure));
  expect(figures).toEqual(figures.toSorted((a, b) => b - a));
  await server.notify("setView", { feature: all.at(-1).index, chartedFeatures: [] });
  expect((await defined()).feature).toBe(String(all.at(-1).index));
  const silent = [0, 1, 2, 3, 4, 5, 6].find((index) => all.every((one) => one.index !== index));
  await server.notify("setView", { feature: silent, chartedFeatures: [] });
  expect((await defined()).feature).toBe(String(all[0].index));
  expect(await ask(server, "definition", uri, at(0, 1))).toBeNull();
});

test("any editor gets references within a text, where the end of a word stands for that word", async () => {
  const server = startServer(["--model", TINY.model, "--sae", TINY.sae, "--device", "cpu"]);
  expect((await server.initialize()).capabilities).toMatchObject({
    referencesProvider: true,
    definitionProvider: false,
  });
  const [uri, text] = ["file:///a.trace", "It is the user and the note\nand the end"];
  await server.open(uri, text);
  const found = await ask(server, "references", uri, at(0, 8));
  expect(found.map(({ range }) => textIn(text, range))).toContain(" the");
  expect(await ask(server, "references", uri, at(0, 9))).toEqual(found);
});

test("the view lists a trace's features, a selection's, and what differs from another trace", async () => {
  const server = await withPage();
  const { uri, range, position } = server;
  const indices = (features) => features.map(({ index }) => index).sort();
  const { features, words } = await server.request("featuresIn", { uri, range, order: "peak" });
  expect(indices([...features, ...words])).toEqual(indices(await server.request("featuresAt", { uri, position })));
  expect((await server.request("featuresIn", { uri, order: "peak" })).features.length).toBeGreaterThan(6);

  const [first, other] = ["0", "1"].map((id) => buildPageUri(server.file, id));
  await server.read(first);
  const { here, there } = await server.request("compareFeatures", { uri: first, other });
  const { difference } = usage;
  expect([here[0].index, there[0].index]).toEqual(
    [Math.max, Math.min].map((end) => difference.indexOf(end(...difference))),
  );
});

test("Score All gives descriptions to an SAE that has none, and they outlast a change of probes", async () => {
  const server = await withPage();
  const summary = async () => (await server.request("summariseFeatures", { features: [feature] }))[0];
  expect((await summary()).description).toBe("");
  await server.scoreAll(server.dataset);
  expect((await summary()).source).toBe("tokens in set.jsonl");
  await server.request("configure", server.settings);
  expect((await summary()).source).toBe("tokens in set.jsonl");
});

test("after a ranking, the file's tokens describe its features", async () => {
  const { request, run, dataset } = await withPage();
  await run("rankFeatures", { file: fileURLToPath(dataset) });
  const [summary] = await request("summariseFeatures", { features: [feature], dataset });
  expect(summary.source).toBe("tokens in set.jsonl");
});

test("a lens without an SAE says that it has no features", async () => {
  const { request, run, dataset, uri } = await withPage({ model: TINY_MODEL, hook: TINY_HOOK });
  await expect(request("featuresIn", { uri, order: "peak" })).rejects.toThrow("no SAE");
  await expect(run("rankFeatures", { file: fileURLToPath(dataset) })).rejects.toThrow("no SAE");
  await expect(request("featureProfile", { feature })).rejects.toThrow("no SAE");
});
