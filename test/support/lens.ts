import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { afterAll } from "vitest";
import { Analyser } from "../../src/analysis/analyser";
import { buildEnginePlan } from "../../src/engine/plan";
import { loadAllWeights } from "../../src/models/whole-model";
import { openRepository } from "../../src/store/repository";
import { fixture, writeFile } from "./files";

export const MODELS = readdirSync(fixture("models"));
export const TINY_MODEL = fixture("models", "llama");
export const TINY_HOOK = "blocks.1.hook_resid_post";
export const TINY_SAE = fixture("saes", "topk");
export const TINY = { model: TINY_MODEL, sae: TINY_SAE };
export const AGREES = { approve: () => Promise.resolve() };

const opened = [];
afterAll(() => opened.forEach((analyser) => analyser.dispose()));

export async function open(options, host = {}) {
  opened.push(await Analyser.open({ device: "cpu", ...options }, { ...AGREES, ...host }));
  return opened.at(-1);
}

/** The plan of a lens's whole model, with its head and without its SAE. */
export async function buildWholePlan(options) {
  const { lens } = await open(options);
  return buildEnginePlan({
    ...lens,
    weights: await loadAllWeights(openRepository(lens.model.name, AGREES)),
    sae: undefined,
  });
}

/** A string is a bare text, and a list holds messages. */
export const toTurns = (trace) =>
  typeof trace === "string"
    ? [{ role: "text", text: trace }]
    : trace.map(({ role, content }) => ({ role, text: content }));

export const analyse = (analyser, trace, options = {}) =>
  analyser.analyse(toTurns(trace), { priority: "batch", ...options });
export const getActivations = (analysis) => analysis.rows.map((row) => row.activations);

export const weights = (count) => Array.from({ length: count }, (_, index) => Math.sin(index + 1));

/** A probe file for the tiny model. */
export function tinyProbe(changes = {}, folder = undefined) {
  const probe = { format: "tracescope-probe", version: 1, name: "tiny", model: TINY_MODEL, hook: TINY_HOOK };
  return writeFile(
    "tiny.probe.json",
    { ...probe, input: "residual", pooling: "mean", weights: weights(32), bias: 0.25, ...changes },
    folder,
  );
}

export function allEngines() {
  const rows = execFileSync("ps", ["-A", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).split("\n");
  const engines = rows.map((row) => row.trim().split(/\s+/)).filter(([, , name]) => name === "tracescope-engine");
  return engines.map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

/** The engine processes that a process has started. */
export const listEngines = (owner = process.pid) =>
  allEngines().flatMap(({ pid, parent }) => (parent === owner ? [pid] : []));
