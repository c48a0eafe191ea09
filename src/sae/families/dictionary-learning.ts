import * as z from "zod";
import { InputError } from "../../store/errors";
import { heldTensor } from "../../store/tensors/tensor";
import type { TensorIndex } from "../../store/tensors/tensor-index";
import type { Activation, SaeNetwork } from "../sae";
import { readCore, type FolderFamily, PLAIN_NAMES, size, unsupported } from "./family";

const linear = (index: TensorIndex, decoderBias: string, encoderBias = "encoder.bias") => ({
  ...readCore(
    index,
    { encoder: "encoder.weight", decoder: "decoder.weight", encoderBias, decoderBias },
    "encoder",
    "decoder",
  ),
  subtractsDecoderBias: true,
});

/** A batch-wide top-k would make a token's features depend on other tokens, so the threshold that it learned is used. */
function learnedThreshold(index: TensorIndex): Activation {
  const threshold = index.read("threshold");
  if (threshold[0] < 0)
    throw new InputError(`${index.source}: its "threshold" was never set, as training stopped too early.`);
  return { kind: "jumprelu", threshold: heldTensor(threshold) };
}

/** By `dict_class`. Two of them have the same tensors, so the tensors alone would not tell. */
const CLASSES = {
  AutoEncoder: (index) => ({ ...linear(index, "bias"), activation: { kind: "relu" } }),
  AutoEncoderTopK: (index) => ({ ...linear(index, "b_dec"), activation: { kind: "topk", k: index.read("k")[0] } }),
  BatchTopKSAE: (index) => ({ ...linear(index, "b_dec"), activation: learnedThreshold(index) }),
  MatryoshkaBatchTopKSAE: (index) => ({
    ...readCore(index, PLAIN_NAMES),
    subtractsDecoderBias: true,
    activation: learnedThreshold(index),
  }),
  GatedAutoEncoder(index) {
    const core = linear(index, "decoder_bias", "gate_bias");
    const [logGain, magnitudeBias] = ["r_mag", "mag_bias"].map((name) => index.get(name, [core.features]));
    return { ...core, activation: { kind: "gated", logGain, magnitudeBias } };
  },
  JumpReluAutoEncoder(index) {
    const core = readCore(index, PLAIN_NAMES);
    return {
      ...core,
      subtractsDecoderBias: false,
      activation: { kind: "jumprelu", threshold: index.get("threshold", [core.features]) },
    };
  },
} satisfies Record<string, (index: TensorIndex) => SaeNetwork>;

const configSchema = z.object({
  trainer: z.object({
    dict_class: z.enum(Object.keys(CLASSES) as (keyof typeof CLASSES)[], unsupported),
    activation_dim: size,
    layer: z.int().nullish(),
    lm_name: z.string().nullish(),
    submodule_name: z.string().nullish(),
  }),
  buffer: z.object({ ctx_len: size.optional(), io: z.literal("out", unsupported).optional() }).optional(),
});

export const dictionaryLearning: FolderFamily = {
  name: "dictionary_learning",
  weights: "ae.pt",
  config: "config.json",
  async open(place) {
    const { trainer, buffer } = await place.config("config.json", configSchema);
    // The submodule's name is free text. Where it names something other than the residual, the user has to say what.
    const isResidual =
      typeof trainer.layer === "number" && !/mlp|attn|attention|embed/i.test(trainer.submodule_name ?? "");
    return {
      model: trainer.lm_name ?? undefined,
      hook: isResidual ? `blocks.${trainer.layer ?? 0}.hook_resid_post` : undefined,
      inputWidth: trainer.activation_dim,
      trainedWithBos: false,
      context: buffer?.ctx_len,
      read: (index) => CLASSES[trainer.dict_class](index),
      leftovers: ["k", "threshold", "group_sizes"],
    };
  },
};
