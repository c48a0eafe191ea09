/** The choice of a device. The self-checks' results are given here, and test/engine/devices.webgpu.ts has real ones. */
import path from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { exportReadings } from "../../src/analysis/export";
import { trainProbe } from "../../src/analysis/probes/train";
import { DeviceChecker } from "../../src/engine/device-check";
import { EngineProcess } from "../../src/engine/engine-process";
import { explainFailure } from "../../src/engine/failure-causes";
import { chooseWeightMode, countTokensThatFit } from "../../src/engine/memory";
import { describeNetwork } from "../../src/models/architectures";
import { readTraces } from "../../src/traces/index/read";
import { DEMO, readJsonFile, scratchFolder } from "../support/files";
import { analyse, open, TINY } from "../support/lens";

const agrees = (speed) => ({ verdict: "agrees", attention: "plain", error: 0, speed });
const FAST = { verdict: "agrees", attention: "fused", median: 0.01, tail: 0.02 };
const { start } = EngineProcess;

beforeEach(() => {
  vi.stubEnv("TRACESCOPE_CACHE", scratchFolder());
  return () => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  };
});

/** Whichever device is chosen, the CPU stands in for it. */
function pretend(results, failing = []) {
  vi.spyOn(DeviceChecker.prototype, "check").mockImplementation(async (device) => results[device] ?? agrees(0));
  vi.spyOn(DeviceChecker.prototype, "startConfirmed").mockImplementation((_, begin) => begin());
  vi.spyOn(EngineProcess, "start").mockImplementation((plan, { device }) =>
    failing.includes(device)
      ? Promise.reject(new Error("CUDA failure 2: out of memory"))
      : start(plan, { device: "cpu", precision: "exact", attention: "plain", weights: "converted" }),
  );
}

async function collectStates(options = {}) {
  const states = [];
  const analyser = await open(
    { ...TINY, device: "auto", ...options },
    { onEngineState: (state) => states.push(state) },
  );
  await analyse(analyser, "text");
  return { analyser, states, placement: states.at(-1) };
}

const onLinux = test.runIf(process.platform === "linux");

onLinux("auto takes the fastest device, not the first", async () => {
  pretend({ cuda: agrees(3), webgpu: agrees(5) });
  expect((await collectStates()).placement).toMatchObject({ device: "webgpu", precision: "exact" });
});

onLinux("a GPU that is full is passed over, with the cause", async () => {
  pretend({ cuda: agrees(9), webgpu: agrees(5) }, ["cuda"]);
  const { placement } = await collectStates();
  expect(placement).toMatchObject({ device: "webgpu", reason: expect.stringContaining("too little free memory") });
});

onLinux("fast goes to the fastest device that is within its tolerance", async () => {
  pretend({ cuda: agrees(9), webgpu: agrees(5) });
  vi.spyOn(DeviceChecker.prototype, "checkFast").mockImplementation(async (device) =>
    device === "cuda" ? { ...FAST, verdict: "disagrees", tail: 0.07 } : FAST,
  );
  const { analyser, placement } = await collectStates({ precision: "fast" });
  expect([analyser.source.precision, placement.precision, placement.device]).toEqual(["fast", "fast", "webgpu"]);
  expect(placement.reason).toMatch(/CUDA is outside .* 7\.0 % at the 99th/);
});

test("fast that passes its check and then fails to load is an error, and not exact numbers under its name", async () => {
  pretend({ webgpu: agrees(5) }, ["webgpu"]);
  vi.spyOn(DeviceChecker.prototype, "checkFast").mockResolvedValue(FAST);
  await expect(collectStates({ precision: "fast" })).rejects.toThrow(
    /too little free memory.*Choose the precision "exact"/,
  );
});

test("fast and exact readings are cached apart", async () => {
  vi.stubEnv("TRACESCOPE_CACHE_GB", "");
  pretend({ webgpu: agrees(5) });
  vi.spyOn(DeviceChecker.prototype, "checkFast").mockResolvedValue(FAST);
  const usedModel = async (precision) => (await collectStates({ precision })).placement?.phase === "ready";
  expect([await usedModel("fast"), await usedModel("exact"), await usedModel("fast")]).toEqual([true, true, false]);
});

test("reports, probes and exports say that they were read at fast precision", async () => {
  pretend({ webgpu: agrees(5) });
  vi.spyOn(DeviceChecker.prototype, "checkFast").mockResolvedValue(FAST);
  const { analyser } = await collectStates({ precision: "fast" });
  const { traces } = await readTraces({ path: DEMO });
  const out = path.join(scratchFolder(), "out.safetensors");
  await exportReadings(analyser, traces.slice(0, 1), { out, what: "activations", pooling: "mean" });
  expect(readJsonFile(`${out}.json`).precision).toBe("fast");
  const labelled = traces.map((trace, index) => ({ ...trace, positive: index % 2 === 0 }));
  const { probe, report } = await trainProbe(analyser, [{ name: "demo", traces: labelled }], { name: "probe" });
  expect([probe.precision, report.notes]).toEqual([
    "fast",
    expect.arrayContaining([expect.stringContaining("fast precision")]),
  ]);
});

test("a GPU that is far faster at exact goes before the CPU at fast", async () => {
  vi.spyOn(DeviceChecker.prototype, "checkFast").mockImplementation(async (device) =>
    device === "cpu" ? FAST : { ...FAST, verdict: "disagrees" },
  );
  const place = async (speed) => {
    pretend({ webgpu: agrees(speed) });
    return (await collectStates({ precision: "fast" })).placement;
  };
  expect(await place(9)).toMatchObject({ device: "webgpu", precision: "exact", isFallback: true });
  expect(await place(1.5)).toMatchObject({ device: "cpu", precision: "fast" });
});

test("a GPU that was missing is checked once it is there", async () => {
  const tryDevice = vi.spyOn(EngineProcess, "tryDevice").mockRejectedValue(new Error("Failed to get a WebGPU adapter"));
  const isChecked = async () => (await collectStates()).states.some(({ phase }) => phase === "checking");
  expect([await isChecked(), await isChecked()]).toEqual([true, false]);
  tryDevice.mockResolvedValue(undefined);
  expect(await isChecked()).toBe(true);
});

test.each([
  ["CUDA failure 35: CUDA driver version is insufficient for CUDA runtime version ; GPU=0", "too old"],
  [
    "Failed to load library libonnxruntime_providers_cuda.so with error: libcuda.so.1: cannot open shared object file",
    "driver is not installed",
  ],
  [
    "Failed to load library libonnxruntime_providers_cuda.so with error: libcublasLt.so.13: cannot open shared object file",
    "Set Up CUDA",
  ],
  ["CUDA error cudaErrorNoKernelImageForDevice:no kernel image is available for execution on the device", "generation"],
])("the cause of %j is named", (message, cause) => expect(explainFailure(new Error(message))).toContain(cause));

test("weights and runs are sized by the GPU's free memory", () => {
  vi.stubEnv("TRACESCOPE_MEMORY_GB", "128");
  const sizes = { hidden_size: 4096, intermediate_size: 14_336, num_attention_heads: 32, num_key_value_heads: 8 };
  const network = describeNetwork({ model_type: "llama", ...sizes, num_hidden_layers: 17, vocab_size: 9 }, "8B");
  const plan = { network, readouts: [{ hooks: [{ width: 4096 }] }] };
  const exact = { device: "cuda", precision: "exact" };
  expect([80e9, 24e9].map((free) => chooseWeightMode(plan, exact, free))).toEqual(["converted", "16-bit"]);
  const fast = { device: "cuda", precision: "fast", attention: "fused", weights: "converted" };
  const [large, small, full] = [80e9, 12e9, 7e9].map((free) => countTokensThatFit(plan, fast, free));
  expect([large, full]).toEqual([32_768, 256]);
  expect(small).toBeGreaterThan(2048);
  expect(small).toBeLessThan(8192);
});
