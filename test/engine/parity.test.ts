import { describe, expect, test, vi } from "vitest";
import { EngineProcess } from "../../src/engine/engine-process";
import { buildEnginePlan } from "../../src/engine/plan";
import { Reader } from "../../src/readings/reader";
import { chunkToRows } from "../../src/readings/rows";
import { tokenize } from "../../src/readings/tokens";
import { choosePace } from "../../src/sources/local";
import { expected, worstError } from "../support/expected";
import { copyWith, fixture, readJsonFile } from "../support/files";
import { getActivations, analyse, MODELS, open, TINY_HOOK, toTurns } from "../support/lens";

/** The fixtures hold every ninth token of each hook. */
const everyNinth = (rows) => rows.filter((_, position) => position % 9 === 0);

describe.each(MODELS)("the tiny model %s", (name) => {
  const { facts, tensors } = expected(name);
  const otherHooks = Object.keys(tensors).filter((key) => !/^\d$/.test(key));
  const options = { model: fixture("models", name), hook: TINY_HOOK };

  function expectEveryHook(rows) {
    expect(worstError(getActivations({ rows }), tensors[0])).toBeLessThan(1e-4);
    const errors = otherHooks.map((hook, index) => [
      hook,
      worstError(
        everyNinth(rows).map((row) => row.atHooks[index + 1]),
        tensors[hook],
      ),
    ]);
    expect(errors.filter(([, error]) => !(error < 1e-4))).toEqual([]);
  }

  test("gives transformers' tokens and activations for a chat", async () => {
    const analysis = await analyse(await open(options), facts[1].trace);
    expect(analysis.input.tokens.map(({ id }) => id)).toEqual(facts[1].ids);
    expect(worstError(getActivations(analysis), tensors[1])).toBeLessThan(1e-4);
  });

  test("gives every hook in one pass, past its sliding window and past its context", async () => {
    const { input, rows, joins } = await analyse(await open({ ...options, otherHooks }), facts[0].trace, {
      chunkTokens: 37,
    });
    expect(input.tokens.map(({ id }) => id)).toEqual(facts[0].ids);
    expect(joins.slice(0, 2)).toEqual([96, 144]);
    expectEveryHook(rows);
  });

  test.for(["fused", "standard", "plain"])(
    "gives the same for sequences that are read together, with the %s kernel",
    async (attention, { onTestFinished }) => {
      const process = await EngineProcess.start(buildEnginePlan((await open(options)).lens), {
        device: "cpu",
        precision: "exact",
        attention,
        weights: "converted",
      });
      onTestFinished(() => process.stop());
      const rows = chunkToRows(
        await process.readTogether([
          Int32Array.from(facts[0].ids.slice(0, 20)),
          Int32Array.from(facts[1].ids.slice(0, 30)),
        ]),
      );
      expect(
        worstError(getActivations({ rows }).toSpliced(20, 10), [
          ...tensors[0].slice(0, 20),
          ...tensors[1].slice(0, 30),
        ]),
      ).toBeLessThan(1e-4);
    },
  );

  test.for([
    ["plain", "16-bit"],
    ["standard", "converted"],
    ["fused", "streamed"],
  ])("gives the same with the %s attention kernel and %s weights", async ([attention, weights], { onTestFinished }) => {
    const { lens } = await open({ ...options, otherHooks });
    const backend = { device: "cpu", precision: "exact", attention, weights, mostTokens: 96 };
    const process = await EngineProcess.start(buildEnginePlan(lens), backend);
    onTestFinished(() => process.stop());
    const reader = new Reader({
      context: 96,
      start: async () => choosePace(backend),
      read: (asked) => process.advance(asked),
    });
    expectEveryHook(
      await reader.read(await tokenize(toTurns(facts[0].trace), lens), { priority: "batch", chunkTokens: 29 }),
    );
  });
});

const NO_LATER_KEYS = { rope_parameters: undefined, layer_types: undefined };
const GEMMA3_IN_4 = {
  ...NO_LATER_KEYS,
  rope_theta: 500,
  rope_local_base_freq: 100,
  rope_scaling: { rope_type: "linear", factor: 2 },
  sliding_window_pattern: 2,
};
const textConfig = readJsonFile(fixture("models", "gemma3", "config.json")).text_config;

test.each([
  ["llama-biased", { rope_theta: 500, rope_scaling: { type: "linear", factor: 2 } }],
  ["qwen2", { rope_theta: 10_000 }],
  ["gemma2", { attn_logit_softcapping: 1.5, hidden_activation: undefined }],
  ["gemma3-text", GEMMA3_IN_4],
  ["gemma3", { text_config: { ...textConfig, ...GEMMA3_IN_4, rms_norm_eps: undefined, hidden_activation: undefined } }],
  ["gpt-neox", { rotary_pct: 0.5, rotary_emb_base: 300 }],
])("the config of %s means the same as transformers 4 writes it", async (name, config) => {
  const { facts, tensors } = expected(name);
  const model = copyWith(fixture("models", name), { "config.json": { ...NO_LATER_KEYS, ...config } });
  const analysis = await analyse(await open({ model, hook: "model.layers.1.output" }), facts[1].trace);
  expect(worstError(getActivations(analysis), tensors[1])).toBeLessThan(1e-4);
});

test.each(["blocks.0.hook_resid_pre", "blocks.1.attn.hook_z"])(
  "the hook %s works alone, with nothing after it in the graph",
  async (hook) => {
    const { facts, tensors } = expected("gemma2");
    const analysis = await analyse(await open({ model: fixture("models", "gemma2"), hook }), facts[0].trace);
    expect(worstError(everyNinth(getActivations(analysis)), tensors[hook])).toBeLessThan(1e-4);
  },
);

test.each([
  ["model.language_model.layers.1.linear_attn", "blocks.1.hook_attn_out"],
  ["layers.1.linear_attn.out_proj.input", "blocks.1.attn.hook_z"],
])("in a block of linear attention, %s is %s", async (hook, name) => {
  expect((await open({ model: fixture("models", "qwen3_5"), hook })).lens.hook.name).toBe(name);
});

test("a lens that does not fit in memory is streamed, with an estimate before any token is read", async ({
  onTestFinished,
}) => {
  vi.stubEnv("TRACESCOPE_MEMORY_GB", "0.00001");
  onTestFinished(() => vi.unstubAllEnvs());
  const { facts, tensors } = expected("gemma3");
  const events = [];
  const analyser = await open(
    { model: fixture("models", "gemma3"), hook: TINY_HOOK },
    { onEngineState: (state) => events.push(state.estimate) },
  );
  const button = new AbortController();
  const cancelled = analyse(analyser, facts[0].trace, {
    signal: button.signal,
    onUpdate: ({ rows }) => rows.length > 0 && events.push("rows") && setImmediate(() => button.abort()),
  });
  await expect(cancelled).rejects.toMatchObject({ name: "AbortError" });

  expect(events.filter(Boolean).slice(0, 2)).toEqual([
    expect.stringMatching(/a block at a time: about \d+ s for 1,000 tokens/),
    "rows",
  ]);
  expect(worstError(getActivations(await analyse(analyser, facts[0].trace)), tensors[0])).toBeLessThan(1e-4);
});
