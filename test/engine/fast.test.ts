/** 8-bit products on the CPU, and the matrices that the cache keeps. */
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { withCachedWeights } from "../../src/engine/cached-weights";
import { DeviceChecker } from "../../src/engine/device-check";
import { EngineProcess } from "../../src/engine/engine-process";
import * as plans from "../../src/engine/plan";
import { describeLensWorkload } from "../../src/engine/workload";
import { quantile, range, sorted } from "../../src/stats/summary";
import { expected, worstError } from "../support/expected";
import { fixture, scratchFolder } from "../support/files";
import { analyse, getActivations, MODELS, open, TINY, TINY_HOOK, toTurns } from "../support/lens";

beforeEach(() => {
  vi.stubEnv("TRACESCOPE_CACHE", scratchFolder());
  return () => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  };
});

const listErrors = (rows, reference) => sorted(rows.map((row, token) => worstError([row], [reference[token]])));

function listMatrixFiles() {
  const folder = path.join(process.env.TRACESCOPE_CACHE, "weights");
  return readdirSync(folder).map((name) => path.join(folder, name, "matrices.bin"));
}

/** It passes by the self-check, which some of the random models fail. */
async function readWithCachedWeights(parts, precision, ids) {
  const workload = describeLensWorkload((await open(parts)).lens);
  const plan = await withCachedWeights(workload.plan, { ...workload, precision });
  expect(Object.keys(plan.matrices)).not.toHaveLength(0);
  const engine = await EngineProcess.start(plan, {
    device: "cpu",
    precision,
    attention: "fused",
    weights: "converted",
  });
  const { activations } = await engine.readTogether([Int32Array.from(ids)]).finally(() => engine.stop());
  const width = activations[0].length / ids.length;
  return ids.map((_, token) => activations[0].subarray(token * width, (token + 1) * width));
}

test.each(MODELS)("%s in 8 bits is near transformers", async (name) => {
  const { facts, tensors } = expected(name);
  const parts = { model: fixture("models", name), hook: TINY_HOOK };
  const errors = listErrors(await readWithCachedWeights(parts, "fast", facts[0].ids.slice(0, 60)), tensors[0]);
  expect(quantile(errors, 0.5)).toBeGreaterThan(1e-4);
  expect(quantile(errors, 0.5)).toBeLessThan(0.05);
});

test("no two neighbouring weights can overflow the 16 bits in which x86 adds their products", async () => {
  const workload = describeLensWorkload((await open(TINY)).lens);
  const { matrices } = await withCachedWeights(workload.plan, { ...workload, precision: "fast" });
  const bytes = readFileSync(listMatrixFiles()[0]);
  const sums = Object.values(matrices).flatMap(({ values: { place, shape } }) => {
    const [inputs, outputs] = shape;
    const getWeight = (input, output) => bytes.readInt8(place.offset + input * outputs + output);
    return range(inputs / 2).flatMap((pair) =>
      range(outputs).map((output) => Math.abs(getWeight(2 * pair, output) + getWeight(2 * pair + 1, output))),
    );
  });
  const largest = sorted(sums).at(-1);
  expect(largest).toBeGreaterThanOrEqual(127);
  expect(255 * largest).toBeLessThan(2 ** 15);
});

test.each(["gpt2", "gemma4", "qwen3_5"])("%s from fp32 matrices in the cache matches transformers", async (name) => {
  vi.stubEnv("TRACESCOPE_CACHE_GB", "");
  vi.stubEnv("TRACESCOPE_MEMORY_GB", "16");
  vi.spyOn(plans, "convertedBytes").mockReturnValue(2e9);
  const { facts, tensors } = expected(name);
  const parts = { model: fixture("models", name), hook: TINY_HOOK };
  const rows = await readWithCachedWeights(parts, "exact", facts[0].ids.slice(0, 60));
  expect(worstError(rows, tensors[0].slice(0, 60))).toBeLessThan(1e-4);
});

test("the bundled lens at fast precision is within its tolerance of transformers, in chunks of any size", async () => {
  const { facts, tensors } = expected("bundled");
  for (const chunkTokens of [7, 200]) {
    const analyser = await open({ precision: "fast" });
    const errors = listErrors(getActivations(await analyse(analyser, facts[0].trace, { chunkTokens })), tensors[0]);
    expect(analyser.source.precision).toBe("fast");
    expect(quantile(errors, 0.5)).toBeGreaterThan(1e-3);
    expect(quantile(errors, 0.5)).toBeLessThan(0.025);
    expect(quantile(errors, 0.99)).toBeLessThan(0.05);
  }
});

test("matrices are converted once, and again when their file is damaged or a deeper hook needs more", async () => {
  const convert = vi.spyOn(EngineProcess, "convert");
  const read = (hook) => readWithCachedWeights({ model: TINY.model, hook }, "fast", [5, 6, 7]);
  const first = await read("blocks.0.hook_resid_post");
  const [file] = listMatrixFiles();
  const { size } = statSync(file);
  writeFileSync(file, readFileSync(file).fill(1, size - 50));
  expect(await read("blocks.0.hook_resid_post")).toEqual(first);
  await read("blocks.1.hook_resid_post");
  expect(await read("blocks.0.hook_resid_post")).toEqual(first);
  expect([convert.mock.calls.length, statSync(file).size]).toEqual([3, 2 * size]);
});

test("an adapter has matrices of its own, which push the base model's out of a full cache", async () => {
  const base = await readWithCachedWeights(TINY, "fast", [5, 6, 7]);
  const before = listMatrixFiles();
  const adapted = await readWithCachedWeights({ ...TINY, adapters: [fixture("adapters", "lora")] }, "fast", [5, 6, 7]);
  expect(worstError(adapted, base)).toBeGreaterThan(0.01);
  expect(listMatrixFiles()).toHaveLength(1);
  expect(listMatrixFiles()).not.toEqual(before);
});

test("where the matrices cannot be written, fast is exact and says why", async () => {
  writeFileSync(path.join(process.env.TRACESCOPE_CACHE, "weights"), "");
  const states = [];
  const analyser = await open({ ...TINY, precision: "fast" }, { onEngineState: (state) => states.push(state) });
  await analyse(analyser, "text");
  expect([analyser.source.precision, states.at(-1).isFallback]).toEqual(["exact", true]);
  expect(states.at(-1).reason).toMatch(/CPU does not run at fast precision: .*Cannot write/);
});

test("a conversion clears away the draft of one that was killed, and not of one that is running", async () => {
  const weights = path.join(process.env.TRACESCOPE_CACHE, "weights");
  for (const name of ["killed", "running"]) mkdirSync(path.join(weights, name), { recursive: true });
  utimesSync(path.join(weights, "killed"), 0, 0);
  await readWithCachedWeights(TINY, "fast", [5, 6, 7]);
  expect(readdirSync(weights).filter((name) => name.length < 64)).toEqual(["running"]);
});

test("matrices of a checkpoint that was saved over while they were converted are not used", async () => {
  const model = scratchFolder();
  cpSync(TINY.model, model, { recursive: true });
  const { convert } = EngineProcess;
  const converting = vi.spyOn(EngineProcess, "convert").mockImplementationOnce((...input) => {
    utimesSync(path.join(model, "model.safetensors"), 0, 0);
    return convert(...input);
  });
  const read = () => readWithCachedWeights({ model, hook: TINY_HOOK }, "fast", [5, 6, 7]);
  await expect(read()).rejects.toThrow("has changed since the lens was opened");
  await read();
  expect(converting).toHaveBeenCalledTimes(2);
});

test("the self-check of fast precision can be cancelled", async () => {
  const cancelling = new AbortController();
  const onEngineState = ({ phase }) => phase === "checking" && cancelling.abort();
  const opening = open({ ...TINY, precision: "fast" }, { signal: cancelling.signal, onEngineState });
  await expect(opening).rejects.toMatchObject({ name: "AbortError" });
});

test.runIf(availableParallelism() > 1)("workers that find the matrices gone have them converted again", async () => {
  const passed = { verdict: "agrees", attention: "fused", median: 0.01, tail: 0.02 };
  vi.spyOn(DeviceChecker.prototype, "checkFast").mockResolvedValue(passed);
  const analyser = await open({ ...TINY, precision: "fast" });
  await analyser.source.start();
  rmSync(listMatrixFiles()[0]);
  const traces = ["One", "Two", "Three", "Four"].map((word) => ({ turns: toTurns(`${word} and more. `.repeat(900)) }));
  const errors = [];
  for await (const { error } of analyser.analyseAll(traces)) errors.push(error);
  expect(errors).toEqual(traces.map(() => undefined));
  expect(statSync(listMatrixFiles()[0]).size).toBeGreaterThan(0);
});
