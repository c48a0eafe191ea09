import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { expected } from "../support/expected";
import { copyWith, fixture, readJsonFile, scratchFolder, writeFile } from "../support/files";
import { analyse, open, TINY, TINY_HOOK, TINY_MODEL, TINY_SAE, tinyProbe } from "../support/lens";

test.each([
  [{ hidden_act: "mish" }, '"hidden_act" is "mish"'],
  [{ rope_parameters: { rope_type: "dynamic", factor: 4 } }, '"dynamic"'],
  [{ rope_parameters: { rope_type: "default", partial_rotary_factor: 0.5 } }, "partial_rotary_factor"],
  [{ quantization_config: { bits: 4 } }, "quantization_config"],
  [{ attention_bias: true }, 'no tensor "layers.0.self_attn.q_proj.bias"'],
  [{ intermediate_size: 50 }, "has shape [48, 32], where [50, 32] is expected"],
  [{ num_hidden_layers: 1 }, "its blocks are 0 to 0"],
])("a model with %j is refused by name", async (config, message) => {
  await expect(open({ model: copyWith(TINY_MODEL, { "config.json": config }), hook: TINY_HOOK })).rejects.toThrow(
    message,
  );
});

const { metadata } = readJsonFile(path.join(TINY_SAE, "cfg.json"));

test.each([
  [{ architecture: "temporal" }, '"architecture" is "temporal"'],
  [{ normalize_activations: "expected_average_only_in" }, "normalize_activations"],
  [{ d_in: 16 }, "width 16"],
  [{ metadata: { ...metadata, hook_name: "blocks.1.attn.hook_q" } }, "hook_q"],
  [{ metadata: { ...metadata, model_from_pretrained_kwargs: { fold_value_biases: true } } }, "fold_value_biases"],
])("an SAE with %j is refused by name", async (config, message) => {
  await expect(open({ model: TINY_MODEL, sae: copyWith(TINY_SAE, { "cfg.json": config }) })).rejects.toThrow(message);
});

test("an SAE is refused at another hook than its own", async () => {
  await expect(open({ ...TINY, hook: "blocks.0.hook_resid_post" })).rejects.toThrow(
    "was trained on blocks.1.hook_resid_post",
  );
});

test("a config from before SAELens 6 is read, with its old names", async () => {
  const old = {
    metadata: undefined,
    k: undefined,
    architecture: "standard",
    hook_point: TINY_HOOK,
    model_name: TINY_MODEL,
    prepend_bos: false,
  };
  const sae = copyWith(TINY_SAE, { "cfg.json": { ...old, activation_fn_str: "topk", activation_fn_kwargs: { k: 6 } } });
  const { text, fit } = expected("sae-topk").facts;
  expect((await analyse(await open({ sae }), text)).fit.explainedVariance).toBeCloseTo(fit.explainedVariance, 4);
});

function withWeights(change) {
  const model = copyWith(TINY_MODEL);
  const file = path.join(model, "model.safetensors");
  writeFileSync(file, change(readFileSync(file)));
  return { model, hook: "blocks.2.hook_resid_post" };
}

test("a checkpoint that is cut short is refused", async () => {
  await expect(open(withWeights((bytes) => bytes.subarray(0, -10)))).rejects.toThrow("it is cut short");
});

test("a value that is not finite is an error", async () => {
  const analyser = await open(withWeights((bytes) => bytes.fill(0xff, bytes.length - 2000)));
  await expect(analyse(analyser, "some text")).rejects.toThrow("not finite");
});

test("an SAE that does not fit its input says so", async () => {
  const { notices } = await analyse(
    await open({ ...TINY, model: fixture("models", "llama-biased") }),
    expected("sae-topk").facts.text,
  );
  expect(notices).toEqual([{ kind: "poor fit", message: expect.stringContaining("another model or hook") }]);
});

test("tracescope.json names lenses, with paths from its own folder", async () => {
  const folder = scratchFolder();
  tinyProbe({}, folder);
  writeFile(
    "tracescope.json",
    { version: 1, lenses: { mine: { sae: path.relative(folder, TINY_SAE), probes: ["tiny.probe.json"] } } },
    folder,
  );
  const workspaceFolder = path.join(folder, "data", "deeper");
  expect(await open({ lens: "mine", workspaceFolder })).toMatchObject({
    name: "mine",
    lens: { sae: { name: TINY_SAE } },
    probes: [{ name: "tiny" }],
  });
  await expect(open({ lens: "yours", workspaceFolder })).rejects.toThrow(
    "These are known: mine, bundled, gemma-3-270m",
  );
});
