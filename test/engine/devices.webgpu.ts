/**
 * Needs a Vulkan, Metal or Direct3D driver. CI's is lavapipe, on which the fused attention kernel is wrong.
 * TRACESCOPE_TEST_DEVICE names another GPU provider to test, such as cuda.
 */
import { expect, test, vi } from "vitest";
import { DeviceChecker } from "../../src/engine/device-check";
import { Engine } from "../../src/engine/engine";
import { chunkToRows } from "../../src/readings/rows";
import { quantile, sorted } from "../../src/stats/summary";
import { buildEnginePlan } from "../../src/engine/plan";
import { EngineProcess } from "../../src/engine/engine-process";
import { ANSWERS, checkAnswers, checkSteering } from "../support/answers";
import { dense, expected, worstError } from "../support/expected";
import { fixture } from "../support/files";
import { checkRewinding } from "../support/rewinding";
import { getActivations, analyse, MODELS, open, TINY, TINY_HOOK } from "../support/lens";

const device = process.env.TRACESCOPE_TEST_DEVICE ?? "webgpu";

test.each(MODELS)("the GPU gives transformers' activations for %s", async (name) => {
  const { facts, tensors } = expected(name);
  const states = [];
  const analyser = await open(
    { model: fixture("models", name), hook: TINY_HOOK, device },
    { onEngineState: (state) => states.push(state) },
  );
  expect(
    worstError(getActivations(await analyse(analyser, facts[0].trace, { chunkTokens: 41 })), tensors[0]),
  ).toBeLessThan(1e-4);
  expect(states.at(-1)).toMatchObject({ phase: "ready", device });
});

test.each(MODELS)("the GPU gives them for whole traces of %s that are read together", async (name) => {
  const { facts, tensors } = expected(name);
  const engine = Engine.forLens((await open({ model: fixture("models", name), hook: TINY_HOOK })).lens, { device });
  const sequences = [facts[0].ids.slice(0, 90), facts[1].ids.slice(0, 30)].map((ids) => Int32Array.from(ids));
  const rows = chunkToRows(await engine.readTogether(sequences).finally(() => engine.dispose()));
  const reference = [...tensors[0].slice(0, 90), ...tensors[1].slice(0, 30)];
  expect(worstError(getActivations({ rows: rows.slice(0, 120) }), reference)).toBeLessThan(1e-4);
});

test("recurrent states that stay on the GPU serve a sequence through any edits", async ({ onTestFinished }) => {
  const { lens } = await open({ model: fixture("models", "qwen3_5"), hook: "final_norm" });
  const engine = Engine.forLens(lens, { device });
  onTestFinished(() => engine.dispose());
  await checkRewinding(engine, 15);
});

test.each(MODELS)("at fast precision, %s is within its tolerance of transformers, or read exactly", async (name) => {
  const { facts, tensors } = expected(name);
  const analyser = await open({ model: fixture("models", name), hook: TINY_HOOK, device, precision: "fast" });
  const rows = getActivations(await analyse(analyser, facts[0].trace, { chunkTokens: 41 }));
  const errors = sorted(rows.map((row, token) => worstError([row], [tensors[0][token]])));
  if (process.env.SHOW) console.log(name, analyser.source.precision, quantile(errors, 0.5), quantile(errors, 0.99));
  // fp16 has three bits more than CUDA's bf16, and is always enough for so few blocks.
  if (device === "webgpu") expect(analyser.source.precision).toBe("fast");
  expect(errors[errors.length - 1] > 1e-4).toBe(analyser.source.precision === "fast");
  expect(quantile(errors, 0.5)).toBeLessThan(0.025);
  expect(quantile(errors, 0.99)).toBeLessThan(0.05);
});

test.each(["standard", "topk-layer-norm", "gated", "gemma-scope-2", "sparsify-groupmax"])(
  "the GPU gives SAELens' features for %s",
  async (name) => {
    const { facts, tensors } = expected(`sae-${name}`);
    const { rows, fit } = await analyse(
      await open({ model: fixture("models", facts.model), sae: fixture("saes", facts.path), device }),
      facts.text,
    );
    expect(
      worstError(
        rows.map((row) => dense(row.featureIndices, row.featureValues, 64)),
        tensors.features,
      ),
    ).toBeLessThan(1e-4);
    expect((1 - fit.explainedVariance) / (1 - facts.fit.explainedVariance)).toBeCloseTo(1, 3);
  },
);

test("the GPU gives transformers' activations for the bundled lens", async () => {
  const { facts, tensors } = expected("bundled");
  expect(worstError(getActivations(await analyse(await open({ device }), facts[0].trace)), tensors[0])).toBeLessThan(
    1e-4,
  );
}, 900_000);

test("auto passes over a device that is slower than the CPU, as any is on so small a model", async () => {
  const states = [];
  await analyse(await open({ ...TINY, device: "auto" }, { onEngineState: (state) => states.push(state) }), "text");
  expect(states.at(-1)).toMatchObject({
    device: "cpu",
    reason: expect.stringMatching(/WebGPU (matches the CPU .* at 0\.\d+ times|is far slower)/),
  });
});

test("the check that runs at each start tells right numbers from slightly wrong ones", async () => {
  const { lens } = await open(TINY);
  const plan = buildEnginePlan(lens);
  const blocks = plan.network.blocks.map((block) => ({ ...block, mlpNorm: { ...block.mlpNorm, epsilon: 0.01 } }));
  const backend = { device, precision: "exact", attention: "plain", weights: "converted" };
  const start = (running) =>
    new DeviceChecker({ plan, fingerprint: lens.fingerprint }).startConfirmed(backend, () =>
      EngineProcess.start(running, backend),
    );
  (await start(plan)).stop();
  await expect(start({ ...plan, network: { ...plan.network, blocks } })).rejects.toThrow("no longer matches the CPU");
});

test("the GPU gives PEFT's activations with weights that stay in 16 bits", async ({ onTestFinished }) => {
  vi.stubEnv("TRACESCOPE_MEMORY_GB", "0");
  onTestFinished(() => vi.unstubAllEnvs());
  const { facts, tensors } = expected("adapters");
  const states = [];
  const lens = { ...TINY, adapters: [fixture("adapters", "lora"), fixture("adapters", "dora")], device };
  const analysis = await analyse(await open(lens, { onEngineState: (state) => states.push(state) }), facts[0].text);
  expect(worstError(getActivations(analysis), tensors["lora+dora"])).toBeLessThan(1e-4);
  expect(states.at(-1)).toMatchObject({ device, weights: "16-bit" });
});

test.each(["llama", "gemma2", "gpt2", "qwen3_5", "gemma4"])(
  "the GPU gives transformers' answers for %s",
  async (name) => {
    const fact = ANSWERS.models[name];
    const steered = fact.steered.at(0);
    const analyser = await open({ model: fixture("models", name), hook: steered?.hook ?? TINY_HOOK, device });
    await checkAnswers(await analyser.respondent(), fact, 1e-3);
    if (steered) await checkSteering(await analyser.respondent(), fact, steered);
  },
);

test("an SAE alone passes the self-check on the GPU, and gives the CPU's features", async () => {
  const { lens } = await open(TINY);
  const activations = Float32Array.from(expected("llama").tensors[0].flat());
  const [own, reference] = await Promise.all(
    [device, "cpu"].map((choice) => {
      const engine = Engine.forSae(lens.sae, lens.hook, { device: choice });
      return engine.encode(activations, 50).finally(() => engine.dispose());
    }),
  );
  expect(worstError([own.values, own.squaredErrors], [reference.values, reference.squaredErrors])).toBeLessThan(1e-4);
});
