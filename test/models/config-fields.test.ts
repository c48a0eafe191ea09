/** Invariant 1: each field of a model's config is honoured, is known to be harmless, or is refused by name. */
import { isDeepStrictEqual } from "node:util";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { describeNetwork } from "../../src/models/architectures";
import { IGNORED_FIELDS_VARIABLE } from "../../src/models/architectures/fields";
import { computeFingerprint } from "../../src/store/digest";
import { copyWith, fixture, readJsonFile } from "../support/files";
import { open, TINY_MODEL, tinyProbe } from "../support/lens";

/** What scripts/python/fixture_configs.py got from transformers' config classes, and from the hub. */
const { fields, published, generation } = readJsonFile(fixture("expected", "configs.json"));

const readConfig = (name) => readJsonFile(fixture("models", name, "config.json"));

/** A value of `undefined` takes the field out. */
function change(config, changes) {
  const changed = structuredClone(config);
  for (const [field, value] of Object.entries(changes)) {
    const path = field.split(".");
    path.slice(0, -1).reduce((holder, key) => holder[key], changed)[path.at(-1)] = value;
  }
  return JSON.parse(JSON.stringify(changed));
}

function parse(config) {
  try {
    return { network: describeNetwork(config, "tiny") };
  } catch (error) {
    return { refusal: error.message };
  }
}

describe.each(Object.keys(fields))("in the config of %s", (name) => {
  const config = readConfig(name);
  const { network } = parse(config);
  const facts = Object.entries(fields[name]);

  function findOutcome(field, value) {
    const changed = parse(change(config, { [field]: value }));
    if (changed.refusal) return changed.refusal.includes(field.split(".").at(-1)) ? "refused" : changed.refusal;
    return isDeepStrictEqual(changed.network, network) ? "dropped" : "honoured";
  }

  test("a field that changes transformers' logits is honoured or refused by name", () => {
    const outcomes = facts
      .filter(([, { effect }]) => effect === "changes")
      .map(([field, { other }]) => [field, findOutcome(field, other)]);
    expect(outcomes.length).toBeGreaterThan(3);
    expect(outcomes.filter(([, outcome]) => !["honoured", "refused"].includes(outcome))).toEqual([]);
  });

  test("every field of the class is known, and left out, has transformers' default or is asked for", () => {
    const mistaken = facts
      .filter(([, fact]) => "default" in fact)
      .filter(([field, fact]) => {
        const [given, omitted] = [fact.default, undefined].map((value) => parse(change(config, { [field]: value })));
        if (given.refusal?.includes(IGNORED_FIELDS_VARIABLE)) return true;
        return !omitted.refusal?.includes("is missing") && !isDeepStrictEqual(given, omitted);
      });
    expect(mistaken.map(([field]) => field)).toEqual([]);
  });

  test("an unknown field is refused by name, at every depth", () => {
    const holders = new Set(facts.map(([field]) => field.replace(/[^.]+$/, "")));
    const outcomes = [...holders].flatMap((holder) => [2, false].map((value) => findOutcome(`${holder}novel`, value)));
    expect(new Set(outcomes)).toEqual(new Set(["refused"]));
  });

  test("what training tools and early releases of transformers add changes nothing", () => {
    const added = {
      ...generation,
      ...{ _name_or_path: "a/b", _attn_implementation_autoset: true, torch_dtype: "bfloat16", model_name: "a/b" },
      ...{ unsloth_fixed: true, unsloth_version: "2026.3.3", gradient_checkpointing: false, internal_version: "2" },
      ...{ pruned_heads: {}, torchscript: false, tie_encoder_decoder: false, cross_attention_hidden_size: null },
      ...{ num_labels: 1, keys_to_ignore_at_inference: ["past_key_values"], use_cache: false, pad_token_id: 0 },
    };
    expect(parse({ ...config, ...added })).toEqual({ network });
  });
});

test.each(Object.keys(published))("the published config of %s opens", (model) => {
  expect(describeNetwork(published[model], model).embedding.shape[0]).toBe(published[model].vocab_size);
});

const inText = (changes) =>
  Object.fromEntries(Object.entries(changes).map(([key, value]) => [`text_config.${key}`, value]));

/** The fields that these models' configs have beyond those of their classes, or spell otherwise than transformers now does. */
test.each([
  ["Qwen2.5", "qwen2", { use_mrope: false, rope_scaling: null }],
  ["Gemma 2", "gemma2", { hidden_act: "gelu_pytorch_tanh", sliding_window_size: 8, cache_implementation: "hybrid" }],
  ["GPT-2 medium and XL", "gpt2", { n_ctx: 96, n_special: 0, predict_special_tokens: true, output_past: true }],
  [
    "SmolLM3",
    "smollm3",
    { max_window_layers: 28, pretraining_tp: 2, layer_types: undefined, no_rope_layers: undefined },
  ],
  [
    "OLMo 3",
    "olmo3",
    {
      rope_parameters: { sliding_attention: {} },
      rope_theta: 500_000,
      rope_scaling: readConfig("olmo3").rope_parameters.full_attention,
    },
  ],
  [
    "Qwen3.5 and 3.6",
    "qwen3_5",
    {
      language_model_only: false,
      ...inText({ attn_output_gate: true, output_gate_type: "swish", mlp_only_layers: [], mamba_ssm_dtype: "float32" }),
      ...inText({ mtp_num_hidden_layers: 1, mtp_use_dedicated_embeddings: false, full_attention_interval: 4 }),
      ...inText({ "rope_parameters.mrope_interleaved": true, "rope_parameters.mrope_section": [1, 1, 0] }),
    },
  ],
  [
    "Gemma 4 E2B",
    "gemma4",
    {
      ...{ eoa_token_id: 9, vision_soft_tokens_per_image: 280, audio_config: { hidden_size: 8 } },
      ...inText({ per_layer_config: undefined, global_head_dim: 16, num_global_key_value_heads: null }),
    },
  ],
  [
    "Gemma 4 12B and 31B",
    "gemma4-unified",
    {
      ...inText({ per_layer_config: undefined, global_head_dim: 16, num_global_key_value_heads: 1 }),
      ...inText({ hidden_size_per_layer_input: 0, enable_moe_block: false, expert_intermediate_size: null }),
    },
  ],
])("the published spelling of %s gives the same network", (_, name, changes) => {
  expect(parse(change(readConfig(name), changes))).toEqual({ network: describeNetwork(readConfig(name), name) });
});

test("the text config of a multimodal model opens alone", () => {
  const config = readConfig("gemma4");
  expect(describeNetwork(config.text_config, "text")).toEqual(describeNetwork(config, "whole"));
});

test.each([
  ["llama", { model_type: "qwen3_5_moe" }, 'the architecture "qwen3_5_moe" is not supported'],
  ["llama", { quantization_config: { quant_method: "fp8" } }, "quantised"],
  ["llama", { quantization: { bits: 4 } }, "quantised"],
  ["gemma4", { "text_config.enable_moe_block": true }, "mixture of experts"],
  ["gemma4", { "text_config.num_kv_shared_layers": 3 }, "num_kv_shared_layers"],
  ["qwen3", { rope_scaling: { rope_type: "yarn", factor: 4, attn_factor: 0.88 } }, "attn_factor"],
  ["qwen3", { layer_types: ["full_attention"] }, "shorter than num_hidden_layers"],
  ["olmo3", { rope_parameters: { rope_type: "yarn", factor: 8 } }, 'under "full_attention"'],
])("%s with %j is refused, with the way to read it through vLLM", (name, changes, cause) => {
  const { refusal } = parse(change(readConfig(name), changes));
  expect(refusal).toContain(cause);
  expect(refusal).toMatch(/"vllm serve tiny", and pass --vllm URL/);
});

test("a folder's name is quoted in that command", () => {
  expect(() => describeNetwork({ model_type: "mamba" }, "/my models/o'clock")).toThrow(
    String.raw`vllm serve '/my models/o'\''clock'`,
  );
});

test("a stored probe runs on a model with an unknown field, once that field is named as harmless", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  const model = copyWith(TINY_MODEL, { "config.json": { trained_by: "us" } });
  const files = ["config.json", "tokenizer.json", "model.safetensors"].map((name) => `${model}/${name}`);
  const probes = [tinyProbe({ model, fingerprints: { model: await computeFingerprint(files) } })];
  vi.stubEnv(IGNORED_FIELDS_VARIABLE, "other");
  await expect(open({ probes })).rejects.toThrow(new RegExp(`trained_by.*${IGNORED_FIELDS_VARIABLE}`));
  vi.stubEnv(IGNORED_FIELDS_VARIABLE, "other, trained_by");
  expect((await open({ probes })).probes).toHaveLength(1);
});
