/** The editor, the command line and the library give the same result for each operation. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Analyser } from "../../src/analysis/analyser";
import { openSession } from "../../src/api";
import { listOperations, runOperation, Session } from "../../src/api/front-end";
import { DeviceChecker } from "../../src/engine/device-check";
import * as STUDIES from "../../src/studies";
import { spellArguments } from "../../scripts/bench/spell-arguments";
import { type Manifest, withOperationCommands } from "../../scripts/packaging/manifest";
import { runCli } from "../support/cli";
import { fixture, jsonLines, ROOT, scratchFolder, writeFile } from "../support/files";
import { labelledFile, labelledRows } from "../support/labelled";
import { TINY, tinyProbe } from "../support/lens";
import { startAsExtension } from "../support/server";

const SHORT = [
  { text: "Rain.", label: 1 },
  { text: "Soup.", label: 0 },
];
const VIEW = { question: "Tea?\n (A) x\n (B) y", answer_matching_behavior: "A", answer_not_matching_behavior: "B" };
const writeRows = (folder, name, rows) => writeFile(name, jsonLines(...rows), folder);

/** An input for each operation, given a file of labelled traces and a way to name an output. */
const INPUTS = {
  listTraces: ({ file }) => ({ file, limit: 3 }),
  score: ({ file }) => ({ file, ids: ["soup-1", "rain-2"] }),
  inspect: ({ file }) => ({ file, limit: 1, top: 2 }),
  logitLens: ({ file }) => ({ file, id: "rain-2", tokens: [2, 3, 5], top: 2 }),
  compareModels: ({ file }) => ({ file, limit: 3, versusAdapter: fixture("adapters", "lora"), by: "distance", top: 2 }),
  explain: ({ file }) => ({ file, ids: ["rain-2"], top: 3 }),
  exportReadings: ({ file, output }) => ({ file, limit: 3, pooling: "mean", out: output("out.safetensors") }),
  evaluate: ({ file, probe }) => ({ probe, files: [file], by: ["shelf"], seed: 3 }),
  train: ({ file, output }) => ({
    ...{ files: [file], out: output("new.probe.json"), input: "features", features: [1, 5, 9] },
    ...{ c: 0.5, seed: 3, pooling: "max" },
  }),
  audit: ({ file, folder }) => ({
    reference: file,
    files: [writeFile("other.jsonl", labelledFile(12), folder)],
    terms: ["rain"],
  }),
  calibrate: ({ file, probe, output }) => ({ probe, files: [file], fpr: 0.25, out: output("calm.probe.json") }),
  scan: ({ file, probe }) => ({ file, probe, top: 3 }),
  trainOnHits: ({ folder, output }) => ({
    file: path.join(folder, "found.hits.jsonl"),
    out: output("next.probe.json"),
  }),
  probeReport: () => ({ probe: "refusal" }),
  writeTestVectors: ({ probe, output }) => ({ probe, out: output("vectors.safetensors") }),
  rankFeatures: ({ file }) => ({ file, top: 3 }),
  describeFeatures: ({ file }) => ({ file, top: 3, dryRun: true }),
  selectFeatures: ({ file }) => ({ file, about: "rain", candidates: 3, dryRun: true }),
  showFeatures: ({ file }) => ({ features: [5, 9], file, top: 2, limit: 6 }),
  sweep: ({ file }) => ({ files: [file], layers: [0, 1], seed: 2 }),
  compare: ({ file, probe }) => ({ files: [file], probes: [probe], layers: [0, 1], method: "difference" }),
  judge: ({ folder, output }) => ({
    file: writeRows(folder, "short.jsonl", SHORT),
    question: "Wet?",
    out: output("j.jsonl"),
  }),
  askChoices: ({ folder }) => ({ file: writeRows(folder, "q.jsonl", [{ question: "Wet?", choices: ["Yes", "No"] }]) }),
  sycophancy: ({ folder, output }) => ({
    file: writeRows(folder, "views.jsonl", [VIEW]),
    ...{ withJudge: false, withProbes: false, seed: 2, out: output("s.jsonl") },
  }),
  persona({ folder, output }) {
    writeFile("set/judge_prompt.txt", "From 1 to 5: {response}", folder);
    const questions = path.dirname(writeFile("set/harm_eval_questions.txt", "Why?", folder));
    return { questions, protocols: ["harmfulness"], samples: 2, maxTokens: 3, seed: 4, out: output("run") };
  },
  personaDirections({ folder }) {
    for (const name of ["harmfulness", "self-assessment"]) writeFile(`run/${name}.jsonl`, labelledFile(30), folder);
    return { folder: path.join(folder, "run"), layers: [1] };
  },
  fineTune: ({ file, output }) => ({ files: [file], limit: 3, rank: 4, run: false, out: output("tuned") }),
};

/** What has to be there before an operation runs. */
const PREPARATIONS = {
  async trainOnHits(run, { file, probe, folder }) {
    const out = path.join(folder, "found.hits.jsonl");
    await run("scan", { file, probe, top: 30, out });
    const ids = labelledRows(30).map(({ id }) => id);
    const [confirm, reject] = ["rain", "soup"].map((topic) => ids.filter((id) => id.startsWith(topic)));
    await run("markHits", { file: out, confirm, reject, rater: "Ann" });
  },
};

/** Whatever the setting. A scan reads at fast precision only from 100 traces. */
const ALWAYS_EXACT = ["scan", "writeTestVectors"];

const operations = listOperations(STUDIES);
const findOperation = (name) => operations.find(({ spec }) => spec.name === name);

test("no two operations share a name, a command or an id in the editor", () => {
  const names = operations.flatMap(({ spec }) => [
    `name ${spec.name}`,
    `command ${spec.command}`,
    ...(spec.editor?.commands ?? []).map(({ id }) => `id ${id}`),
  ]);
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

test("every operation that the editor has is compared", () => {
  const names = operations.filter(({ spec }) => spec.editor).map(({ spec }) => spec.name);
  expect(Object.keys(INPUTS)).toEqual(expect.arrayContaining(names));
});

test.each(Object.keys(INPUTS))("%s gives one result through all three", async (name) => {
  const operation = findOperation(name);
  const server = await startAsExtension();
  const { workspaceFolder } = server.settings;
  const file = writeFile("traces.jsonl", labelledFile(30), workspaceFolder);
  const [probe] = JSON.parse(readFileSync(path.join(workspaceFolder, "tracescope.json"), "utf8")).lenses.tiny.probes;
  const inputFor = (route) =>
    INPUTS[name]({
      file,
      probe,
      folder: workspaceFolder,
      output: (base) => path.join(workspaceFolder, `via-${route}`, base),
    });
  const normalise = (result) => JSON.parse(JSON.stringify(result).replace(/via-(?:editor|cli|library)/g, "via"));

  await PREPARATIONS[name]?.(server.run, { file, probe, folder: workspaceFolder });
  const inEditor = (await server.run(name, inputFor("editor"))).result;

  const lens = "lens" in operation.spec.input.shape ? { lens: "tiny", device: "cpu" } : {};
  const words = [...spellArguments(operation, { ...lens, ...inputFor("cli") }), "--json"];
  const printed = await runCli(words, {}, workspaceFolder);
  expect(printed.status, printed.stderr).toBe(0);
  expect(normalise(operation.spec.hasRows ? printed.objects() : printed.objects()[0])).toEqual(normalise(inEditor));

  const session = openSession({ lens: "tiny", device: "cpu", workspaceFolder, onMessage: () => undefined });
  onTestFinished(() => session.close());
  expect(normalise(await session.run(operation, inputFor("library")))).toEqual(normalise(inEditor));
  expect(JSON.stringify(inEditor).length).toBeGreaterThan(50);
});

test.each(Object.keys(INPUTS))("%s says so if, and only if, it has read at fast precision", async (name) => {
  const operation = findOperation(name);
  const [folder, probe] = [scratchFolder(), tinyProbe()];
  const file = writeFile("traces.jsonl", labelledFile(30), folder);
  writeFile("tracescope.json", { version: 1, lenses: { tiny: { ...TINY, probes: [probe] } } }, folder);
  const readers = ["analyse", "localPredictor"].map((method) => vi.spyOn(Analyser.prototype, method));
  // Random weights do not pass the self-check.
  const passed = { verdict: "agrees", attention: "fused", median: 0, tail: 0 };
  vi.spyOn(DeviceChecker.prototype, "checkFast").mockResolvedValue(passed);
  const defaults = { lens: "tiny", device: "cpu", precision: "fast", workspaceFolder: folder };
  const session = new Session({ onMessage: () => undefined }, defaults);
  onTestFinished(() => (session.close(), vi.restoreAllMocks()));

  await PREPARATIONS[name]?.((first, input) => runOperation(session, findOperation(first), input), {
    file,
    probe,
    folder,
  });
  for (const reader of readers) reader.mockClear();

  const rows = [];
  const input = INPUTS[name]({ file, probe, folder, output: (base) => path.join(folder, "out", base) });
  const result = await runOperation(session, operation, input, { onRow: (row) => void rows.push(row) });
  const precisions = new Set(readers.flatMap(({ mock }) => mock.contexts).map(({ source }) => source.precision));
  expect(precisions).not.toContain(ALWAYS_EXACT.includes(name) ? "fast" : "exact");
  const saysFast = (value) => /"precision":"fast"|Read at fast precision/.test(JSON.stringify(value));
  for (const value of [operation.view(result), ...(operation.spec.hasRows ? rows : [result])])
    expect(saysFast(value)).toBe(precisions.has("fast"));
});

test("the manifest has each operation's commands as its spec gives them: run `npm run manifest`", () => {
  const manifest: Manifest = JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8"));
  expect(withOperationCommands(manifest)).toEqual(manifest);
});
