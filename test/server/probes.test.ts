import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CancellationTokenSource } from "vscode-jsonrpc";
import { URI } from "vscode-uri";
import { listSections } from "../../src/protocol/sections";
import { fixture, jsonLines, readJsonFile, writeFile } from "../support/files";
import { labelledFile, labelledRows } from "../support/labelled";
import { TINY, TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";
import { at, startAsExtension } from "../support/server";

const buildUri = (file) => URI.file(file).toString();
const probesIn = (folder) => readdirSync(folder).filter((name) => name.endsWith(".probe.json"));

async function withFile(content = labelledFile(), name = "weather.jsonl") {
  const server = await startAsExtension();
  const folder = server.settings.workspaceFolder;
  const files = [writeFile(name, content, folder)];
  const order = { operation: "train", input: { files, folder } };
  const train = (changes = {}) => server.run("train", { ...order.input, ...changes });
  const follow = ({ sets }, { set, index, id }) =>
    server.request("findLinkedTrace", { path: sets[set].path, key: sets[set].keys[index], id });
  const use = (...extraProbes) => server.request("configure", { ...server.settings, extraProbes });
  return { ...server, folder, files, order, train, follow, use };
}

async function read(server, page) {
  await server.open(page, (await server.request("page", { uri: page })).text, "trace-page");
  return server.reading(page);
}

test("a trained probe is saved under a free name, can be used at once, and knows its training traces", async () => {
  const server = await withFile();
  const mine = writeFile("weather.probe.json", "my own notes", server.folder);
  const outcome = await server.train();
  const { result } = outcome;
  const probeFile = result.saved.file;
  expect(readFileSync(mine, "utf8")).toBe("my own notes");
  expect(probeFile).toBe(path.join(server.folder, "weather-2.probe.json"));
  expect(result).toMatchObject({ kind: "training", probe: "weather-2", traces: 40, positives: 20 });

  await server.use(probeFile);
  await server.notify("setView", { probe: "weather-2", chartedFeatures: [] });
  const { summary } = await read(server, await server.follow(outcome, result.scores[5]));
  expect(summary.curve).toMatchObject({ name: "weather-2", auroc: "trained on this trace" });

  await server.open("file:///new.trace", "Nothing that the probe has ever seen is in this line of text.");
  expect((await server.reading("file:///new.trace")).summary.curve.auroc).toMatch(/^held-out AUROC/);
});

test("a probe does not take the name of one that the lens has", async () => {
  const server = await withFile(labelledFile(), "tiny.jsonl");
  expect(path.basename((await server.train()).result.saved.file)).toBe("tiny-2.probe.json");
  expect(path.basename((await server.train({ layers: [1] })).result.saved.file)).toBe("tiny-3.probe.json");
  const out = path.join(server.folder, "tiny.probe.json");
  await expect(server.train({ out })).rejects.toThrow('The lens has a probe called "tiny" already.');
});

test("a mistake leads to its trace among several files, even after the rows have moved", async () => {
  const server = await withFile(labelledFile(30));
  const rows = labelledRows(30, 7).map((row) => ({ ...row, id: `b-${row.id}` }));
  const second = writeFile("more/weather.jsonl", jsonLines("{broken", ...rows), server.folder);
  const outcome = await server.train({ files: [...server.files, second], save: false });
  const { result } = outcome;
  expect(probesIn(server.folder)).toEqual([]);
  expect(result.sets[1]).toBe(path.join("more", "weather.jsonl"));
  expect(result.notes.join()).toMatch(/1 of the rows in more.weather\.jsonl could not be read/);

  writeFile("more/weather.jsonl", jsonLines(...rows.toReversed()), server.folder);
  const trace = result.mistakes.find(({ set }) => set === 1);
  const page = await server.follow(outcome, trace);
  expect((await server.request("page", { uri: page })).text).toContain(rows.find((row) => row.id === trace.id).text);
});

test("a check gives the scores that the editor shows, breaks down by any field, and exports", async () => {
  const server = await withFile();
  const { files } = server;
  const outcome = await server.run("evaluate", { files, probe: tinyProbe() });
  const trace = outcome.result.scores[3];
  const { tokens } = await read(server, await server.follow(outcome, trace));
  expect(tokens.at(-1).curve).toBeCloseTo(trace.score, 4);

  const amended = await server.request("amendReport", { outcome, amendment: { by: "shelf" } });
  expect(amended.result.breakdowns.at(-1).slices.map(({ traces }) => traces)).toEqual([8, 8, 8, 8, 8]);

  for (const [name, format] of Object.entries({ "a.html": "html", "a.json": "json", "a.csv": { table: "by shelf" } })) {
    const file = path.join(server.folder, name);
    await server.request("exportResult", { outcome: amended, file, format });
    expect(readFileSync(file, "utf8")).toContain('"shelf 4"');
    expect(readFileSync(file, "utf8")).not.toContain(server.folder);
  }

  writeFileSync(files[0], readFileSync(files[0], "utf8").replace(/.*\n/, ""));
  await expect(server.request("amendReport", { outcome, amendment: { by: "shelf" } })).rejects.toThrow(
    "has changed since",
  );
});

test("a field keeps its traces in one fold", async () => {
  const server = await withFile(
    jsonLines(...labelledRows(60).map((row, index) => ({ ...row, trio: Math.floor(index / 3) }))),
  );
  const report = (await server.train({ groupField: "trio", save: false })).result;
  expect(report.groups).toBe(20);
  expect(new Set(report.scores.map(({ index, fold }) => `${Math.floor(index / 3)} ${fold}`)).size).toBe(20);
  await expect(server.train({ groupField: "tiro" })).rejects.toThrow('"tiro"');
});

test("only a file with labels that mean nothing yet is asked about", async () => {
  const server = await withFile(jsonLines(...labelledRows(4), { text: "no label at all" }));
  const odd = buildUri(writeFile("odd.jsonl", jsonLines({ text: "a b", label: "wet" }, { text: "c d", label: "dry" })));
  expect(
    (await server.request("describeData", { files: [...server.files.map(buildUri), odd] })).withUnknownLabels,
  ).toEqual([odd]);
});

test("a locked file gives no probe, but can be cross-validated", async () => {
  const server = await withFile();
  const lenses = { tiny: { ...TINY, probes: [tinyProbe()] } };
  writeFile("tracescope.json", { version: 1, lenses, locked: ["weather.jsonl"] }, server.folder);
  expect(await server.request("runOperation", server.order)).toEqual({
    refusal: expect.stringContaining("weather.jsonl"),
    errorName: "LockedError",
  });
  expect((await server.train({ save: false })).result.traces).toBe(40);
  expect(probesIn(server.folder)).toEqual([]);
});

test("cancelling leaves no probe, and loading the lens anew does not cancel", async () => {
  const server = await withFile(labelledFile(200));
  const source = new CancellationTokenSource();
  const cancelled = server.connection.sendRequest("tracescope/runOperation", server.order, source.token);
  await server.request("describeData", { files: server.files.map(buildUri) });
  source.cancel();
  await expect(cancelled).rejects.toMatchObject({ code: -32800 });
  expect(probesIn(server.folder)).toEqual([]);

  const training = server.train();
  await server.request("describeData", { files: server.files.map(buildUri) });
  await server.use();
  expect(path.basename((await training).result.saved.file)).toBe("weather.probe.json");
});

test("a quick probe from two selections is marked untested, and tells them apart", async () => {
  const server = await withFile();
  const uri = "file:///a.trace";
  await server.open(uri, "Today:\r\nrain storm thunder\r\nonion garlic broth");
  const take = (line) => server.request("takeExample", { uri, range: { start: at(line, 0), end: at(line, 18) } });
  const [rain, soup] = [await take(1), await take(2)];
  expect(rain).toMatchObject({ firstWords: "rain storm thunder", spans: [{ turn: 0, start: 7, end: 25 }] });
  await expect(server.request("takeExample", { text: " \n" })).rejects.toThrow("There is no text to mark here.");

  const file = path.join(server.folder, "quick.probe.json");
  const examples = [
    { ...rain, positive: true },
    { ...soup, positive: false },
  ];
  await server.request("makeQuickProbe", { examples, file });
  await server.notify("setView", { probe: "quick", chartedFeatures: [] });
  await server.use(file);
  await expect.poll(async () => (await server.reading(uri)).summary.curve.name).toBe("quick");
  const { tokens, summary } = await server.reading(uri);
  const getLeaning = (line) =>
    tokens
      .filter(({ range }) => range.start.line === line && range.end.line === line)
      .reduce((sum, { contribution }) => sum + contribution - summary.curve.neutral, 0);
  expect(summary.curve.auroc).toBe("untested");
  expect([Math.sign(getLeaning(1)), Math.sign(getLeaning(2))]).toEqual([1, -1]);

  const target = path.join(server.folder, "kept.probe.json");
  await server.request("saveQuickProbe", { file, target });
  expect(readJsonFile(target)).toEqual({ ...readJsonFile(file), name: "kept" });
});

test("a sweep's button trains a probe at the layer that it chose, with the sweep's figure", async () => {
  const server = await withFile();
  const { input, result, page } = await server.run("sweep", { files: server.files, layers: [0, 1], seed: 4 });
  const { rows } = listSections(page.sections).find(({ name }) => name === "chosen layers");
  const trained = (await server.train({ ...input, ...rows[1].at(-1).action.argument })).result;
  const { hook, auroc } = result.chosen.difference;
  expect(trained.saved.lens).toEqual({ model: TINY_MODEL, hook });
  expect(trained.auroc).toBeCloseTo(auroc, 9);
});

test("probes' cosines need no traces, and the probes may read other hooks than the lens in use", async () => {
  const server = await withFile();
  const elsewhere = tinyProbe({ name: "elsewhere", hook: "blocks.0.hook_resid_pre" });
  const twin = tinyProbe({ name: "opposite", weights: readJsonFile(tinyProbe()).weights.map((weight) => -weight) });
  const { maps } = (await server.run("compare", { probes: [elsewhere, tinyProbe(), twin] })).result;
  expect(maps.find(({ measure }) => measure === "cosine").cells[1][2].value).toBeCloseTo(-1, 9);
});

test("an import asks one question at a time, and writes only when it is told where", async () => {
  const server = await withFile();
  const file = fixture("imports", "weights.npy");
  const known = { bias: "0.5", scaler: "none", input: "residual", model: "their/model", hook: TINY_HOOK };
  const answers = {};
  let outcome = await server.request("importProbe", { file, answers });
  for (; outcome.question; outcome = await server.request("importProbe", { file, answers }))
    answers[outcome.question.topic] = known[outcome.question.topic] ?? outcome.question.choices[0].value;
  expect(answers).toMatchObject({ bias: "0.5", hook: TINY_HOOK, pooling: expect.any(String) });
  expect(probesIn(server.folder)).toEqual([]);

  const out = path.join(server.folder, "theirs.probe.json");
  await server.request("importProbe", { file, answers, out });
  expect(readJsonFile(out)).toMatchObject({ name: "theirs", bias: 0.5, hook: TINY_HOOK });
});
