/** Each operation through each front end. The models do next to no work, so the times are Trace Scope's own. */
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { promisify } from "node:util";
import type * as Library from "../../src/api";
import { listOperations, type Operation } from "../../src/api/front-end";
import type { Values } from "../../src/protocol/fields";
import { RunOperation } from "../../src/protocol/operations";
import { range } from "../../src/stats/summary";
import { installPath } from "../../src/store/paths";
import { startAsEditor } from "./editor";
import { measureMilliseconds, type Result } from "./measure";
import { spellArguments } from "./spell-arguments";
import { scratch } from "./texts";
import { writeLens, writeTraces } from "./wide-lens";

interface Given {
  /** Labelled traces, whose readings are cached. */
  readonly file: string;
  /** As many more. */
  readonly other: string;
  /** A copy of those for this front end alone, as a file has one review. */
  readonly reviewed: string;
  readonly probe: string;
  /** As many short questions, for the tiny lens, which has blocks and a head. */
  readonly short: string;
  /** Names a new file. */
  readonly out: (name: string) => string;
}

/** A row for each operation whose work grows with its input, in the order in which they run. */
const INPUTS: Record<string, (given: Given) => Values> = {
  listTraces: ({ file }) => ({ file }),
  score: ({ file }) => ({ file }),
  inspect: ({ file }) => ({ file }),
  explain: ({ file }) => ({ file }),
  scan: ({ file, probe }) => ({ file, probe }),
  exportReadings: ({ file, out }) => ({ file, pooling: "mean", out: out("pooled.safetensors") }),
  train: ({ file, out }) => ({ files: [file], out: out("new.probe.json") }),
  evaluate: ({ other, probe }) => ({ probe, files: [other], by: ["source"] }),
  calibrate: ({ other, probe, out }) => ({ probe, files: [other], fpr: 0.4, out: out("calm.probe.json") }),
  audit: ({ file, other }) => ({ reference: file, files: [other] }),
  showFeatures: ({ file }) => ({ features: [5], file }),
  topFeatures: ({ file }) => ({ file }),
  diffFeatures: ({ file }) => ({ file, ids: ["0", "1"] }),
  rankFeatures: ({ file }) => ({ file }),
  findDisputes: ({ reviewed, probe }) => ({ file: reviewed, probes: [probe] }),
  startReview: ({ reviewed, probe }) => ({ file: reviewed, probes: [probe] }),
  vote: ({ reviewed }) => ({ file: reviewed, id: "3", label: "1", rater: "ada" }),
  summariseReview: ({ reviewed, probe }) => ({ file: reviewed, probes: [probe] }),
  exportReview: ({ reviewed, out }) => ({ file: reviewed, out: out("relabelled.jsonl") }),
  sweep: ({ short }) => ({ lens: "tiny", files: [short], layers: [0, 1] }),
  compare: ({ short }) => ({ lens: "tiny", files: [short], layers: [0, 1], method: "difference" }),
  logitLens: ({ short }) => ({ lens: "tiny", file: short }),
  compareModels: ({ short }) => ({ lens: "tiny", file: short, versusAdapter: fixture("adapters", "lora") }),
  judge: ({ short, out }) => ({ lens: "tiny", file: short, question: "Wet?", out: out("judged.jsonl") }),
  askChoices: ({ short }) => ({ lens: "tiny", file: short }),
};

const FEATURES = 4096;

const fixture = (...names: string[]) => installPath("test", "fixtures", ...names);

type Route = (operation: Operation, input: Values) => Promise<unknown>;

/** @param only The names of some operations, if not all. */
export async function timeOperations(traces: number, only: readonly string[] = Object.keys(INPUTS)): Promise<Result[]> {
  const folder = path.join(scratch, `operations-${traces}`);
  const given = await writeWorkspace(folder, traces);
  const settings = { lens: "wide", device: "cpu", workspaceFolder: folder } as const;
  const editor = await startAsEditor(settings);
  // As users get it, and not through the loader that runs this script.
  const library = createRequire(__filename)(installPath("dist", "library", "index.js")) as typeof Library;
  const session = library.openSession({ ...settings, onMessage: () => undefined });
  const routes: Record<string, Route> = {
    "command line": (operation, input) =>
      runCommand(
        folder,
        operation,
        "lens" in operation.spec.input.shape && !input.probes ? { lens: "wide", ...input } : input,
      ),
    async editor({ spec }, input) {
      const reply = await editor.connection.sendRequest(RunOperation, { operation: spec.name, input });
      if ("refusal" in reply) throw new Error(reply.refusal);
    },
    library: ({ spec }, input) => (session[spec.name as "score"] as (input: Values) => Promise<unknown>)(input),
  };

  const locateCopy = (route: string) => path.join(folder, `${route}.jsonl`);
  for (const name of Object.keys(routes)) copyFileSync(given.other, locateCopy(name));

  const results: Result[] = [];
  for (const operation of only.map(findOperation)) {
    const times: string[] = [];
    for (const [name, run] of Object.entries(routes)) {
      const out = (file: string) => path.join(folder, name, file);
      const input = INPUTS[operation.spec.name]({ ...given, reviewed: locateCopy(name), out });
      times.push(`${name} ${((await measureMilliseconds(() => run(operation, input))) / 1000).toFixed(2)} s`);
    }
    results.push({ name: `${operation.spec.command}, ${traces} traces`, measured: times.join(", ") });
  }
  editor.stop();
  session.close();
  return results;
}

function findOperation(name: string): Operation {
  const operation = listOperations({}).find(({ spec }) => spec.name === name);
  if (!operation || !(name in INPUTS)) throw new Error(`There is no row for an operation called "${name}".`);
  return operation;
}

function runCommand(cwd: string, operation: Operation, input: Values): Promise<unknown> {
  const words = [installPath("dist", "cli", "main.js"), ...spellArguments(operation, { ...input, device: "cpu" })];
  return promisify(execFile)(process.execPath, words, { cwd, maxBuffer: Infinity });
}

async function writeWorkspace(folder: string, traces: number): Promise<Omit<Given, "reviewed" | "out">> {
  mkdirSync(folder);
  const [file, other, short, probe] = ["a.jsonl", "b.jsonl", "short.jsonl", "wide.probe.json"].map((name) =>
    path.join(folder, name),
  );
  for (const target of [file, other]) copyFileSync(writeTraces(traces), target);
  const questions = range(traces).map((at) => ({ text: `Is ${(7919 * at).toString(36)} wet?`, label: at % 2 }));
  writeFileSync(
    short,
    questions.map((row) => `${JSON.stringify({ ...row, question: row.text, choices: ["Yes", "No"] })}\n`).join(""),
  );

  const wide = await writeLens(FEATURES, folder);
  const tiny = { model: fixture("models", "llama"), hook: "blocks.1.hook_resid_post" };
  await runCommand(folder, findOperation("train"), { ...wide, files: [file], method: "difference", out: probe });
  const lenses = { wide: { ...wide, probes: [probe] }, tiny };
  writeFileSync(path.join(folder, "tracescope.json"), JSON.stringify({ version: 1, lenses }));
  await runCommand(folder, findOperation("score"), { lens: "wide", file: other });
  return { file, other, short, probe };
}
