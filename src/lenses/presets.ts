import { hookName } from "../models/hook";
import type { ModelShape } from "../models/model";
import { LARGER_MODEL_PIN } from "../store/hub/pins";
import { BUNDLED, BUNDLED_HOOK, BUNDLED_MODEL, BUNDLED_MODEL_BYTES, LARGER_LENS, LARGER_LENS_PARTS } from "./bundled";
import type { LensParts } from "./lens";

/** A lens that can be chosen by name with no set-up. docs/lenses.md says how the sizes are worked out. */
export interface Preset {
  readonly name: string;
  readonly title: string;
  readonly parts: LensParts & { readonly model: string };
  /** Where the SAE reads, for parts that leave the hook to it. */
  readonly saeHook?: string;
  /** At most: shards that lie wholly after the hook are not fetched. */
  readonly downloadBytes: number;
  /** The weights up to the hook and the SAE, in fp32. */
  readonly memoryBytes: number;
  readonly isGated?: boolean;
  readonly isRecommended?: boolean;
}

function gemmaScope2(size: string, layer: number, downloadBytes: number, memoryBytes: number): Preset {
  return {
    name: `gemma-3-${size}`,
    title: `Gemma 3 ${size} with Gemma Scope 2, layer ${layer}`,
    parts: {
      model: `google/gemma-3-${size}-it`,
      sae: `google/gemma-scope-2-${size}-it/resid_post/layer_${layer}_width_16k_l0_medium`,
    },
    saeHook: hookName(layer, "output"),
    downloadBytes,
    memoryBytes,
    isGated: true,
  };
}

function qwenScope(model: string, features: string, layer: number, downloadBytes: number, memoryBytes: number): Preset {
  return {
    name: model.replace(/-Base$/, "").toLowerCase(),
    title: `${model.replaceAll("-", " ")} with Qwen-Scope, layer ${layer}`,
    parts: { model: `Qwen/${model}`, sae: `Qwen/SAE-Res-${model}-W${features}-L0_50/layer${layer}.sae.pt` },
    saeHook: hookName(layer, "output"),
    downloadBytes,
    memoryBytes,
  };
}

function gemma4(size: string, layer: number, downloadBytes: number, memoryBytes: number): Preset {
  const name = `gemma-4-${size.toLowerCase()}`;
  return {
    name,
    title: `Gemma 4 ${size} base with Decode Research's SAE, layer ${layer}`,
    parts: { model: `google/gemma-4-${size}`, sae: `decoderesearch/gemma-4-saes/${name}/btk-mat-layer-${layer}-k-100` },
    saeHook: hookName(layer, "output"),
    downloadBytes,
    memoryBytes,
  };
}

export const PRESETS: readonly Preset[] = [
  {
    name: BUNDLED,
    title: "SmolLM2 135M with the bundled SAE and probes",
    parts: { model: BUNDLED_MODEL, hook: BUNDLED_HOOK, sae: BUNDLED },
    downloadBytes: BUNDLED_MODEL_BYTES,
    memoryBytes: 245e6,
  },
  { ...gemmaScope2("270m", 12, 655e6, 375e6), isRecommended: true },
  gemmaScope2("1b", 17, 2.2e9, 2.1e9),
  gemmaScope2("4b", 22, 9e9, 9e9),
  gemmaScope2("12b", 31, 24.9e9, 29.2e9),
  {
    ...gemmaScope2("27b", 40, 55.6e9, 68.4e9),
    title: "Gemma 3 27b with Gemma Scope 2, layer 40: the alignment-faking study's lens",
  },
  gemma4("E2B", 17, 11.1e9, 3.9e9),
  gemma4("E4B", 21, 17.4e9, 9.8e9),
  qwenScope("Qwen3.5-2B-Base", "32K", 11, 5.1e9, 3.3e9),
  qwenScope("Qwen3.5-9B-Base", "64K", 15, 21.5e9, 16e9),
  qwenScope("Qwen3.5-27B", "80K", 31, 59e9, 52.1e9),
  {
    name: "olmo-3-7b",
    title: "OLMo 3 7B base with Decode Research's SAE, layer 16",
    parts: { model: "allenai/Olmo-3-1025-7B", sae: "decoderesearch/olmo-3-saes/olmo-3-1025-7b/btk-mat-layer-16-k-100" },
    saeHook: "blocks.16.hook_resid_post",
    downloadBytes: 16.8e9,
    memoryBytes: 15.9e9,
  },
  {
    name: "gpt2-res-jb",
    title: "GPT-2 with the res-jb SAE, layer 8",
    parts: { model: "openai-community/gpt2", sae: "jbloom/GPT2-Small-SAEs-Reformatted/blocks.8.hook_resid_pre" },
    saeHook: "blocks.8.hook_resid_pre",
    downloadBytes: 700e6,
    memoryBytes: 380e6,
  },
  {
    name: "qwen2.5-0.5b",
    title: "Qwen2.5 0.5B, layer 12, for probes and adapters (no SAE)",
    parts: { model: "Qwen/Qwen2.5-0.5B-Instruct", hook: "blocks.12.hook_resid_post" },
    downloadBytes: 995e6,
    memoryBytes: 775e6,
  },
  {
    name: "smollm2-360m",
    title: "SmolLM2 360M, layer 16, for probes and adapters (no SAE)",
    parts: { model: "HuggingFaceTB/SmolLM2-360M-Instruct", hook: "blocks.16.hook_resid_post" },
    downloadBytes: 726e6,
    memoryBytes: 670e6,
  },
  {
    name: LARGER_LENS,
    title: "SmolLM2 1.7B, layer 16, with its own two probes (no SAE)",
    parts: LARGER_LENS_PARTS,
    downloadBytes: LARGER_MODEL_PIN.bytes,
    memoryBytes: 4.6e9,
  },
];

/** Where a model is read if nothing names a hook: where its preset reads it, or else after its middle block. */
export function chooseDefaultHook(model: string, { blocks }: ModelShape): string {
  const preset = PRESETS.find(({ parts }) => parts.model === model.split("@")[0]);
  return preset?.parts.hook ?? preset?.saeHook ?? hookName(blocks >> 1, "output");
}
