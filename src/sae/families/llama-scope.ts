import * as z from "zod";
import { heldTensor } from "../../store/tensors/tensor";
import type { TensorIndex } from "../../store/tensors/tensor-index";
import type { Activation } from "../sae";
import { readCore, type FolderFamily, type Opened, size } from "./family";

const NAMES = {
  encoder: "encoder.weight",
  encoderBias: "encoder.bias",
  decoder: "decoder.weight",
  decoderBias: "decoder.bias",
};
const NORM_TENSOR = /^dataset_average_activation_norm\./;

const commonSchema = z.object({ d_model: size, hook_point_in: z.string(), hook_point_out: z.string().nullish() });
const isSae = (config: z.output<typeof commonSchema>) =>
  (config.hook_point_out ?? config.hook_point_in) === config.hook_point_in;
const NOT_AN_SAE = "Llama Scope's transcoders are not supported";

/** Both releases scale their input to an average norm of the square root of its width. */
function opened(
  { d_model: inputWidth, hook_point_in: hook }: z.output<typeof commonSchema>,
  model: string,
  details: (index: TensorIndex) => { averageNorm: number; activation: (factor: number) => Activation },
): Opened {
  return {
    model,
    hook,
    inputWidth,
    trainedWithBos: true,
    context: 1024,
    read(index) {
      const { averageNorm, activation } = details(index);
      const factor = Math.sqrt(inputWidth) / averageNorm;
      const core = readCore(index, NAMES, "encoder", "decoder");
      return {
        ...core,
        subtractsDecoderBias: false,
        transforms: [{ kind: "scale", factor }],
        activation: activation(factor),
      };
    },
  };
}

const configSchema = commonSchema
  .extend({ jump_relu_threshold: z.number(), dataset_average_activation_norm: z.object({ in: z.number().positive() }) })
  .refine(isSae, NOT_AN_SAE);

/** Its authors' intended gating is not settled. This is that of SAELens 6.61. */
export const llamaScope: FolderFamily = {
  name: "Llama Scope",
  weights: "checkpoints/final.safetensors",
  config: "hyperparams.json",
  async open(place) {
    const config = await place.config("hyperparams.json", configSchema);
    return opened(config, "meta-llama/Llama-3.1-8B", () => ({
      averageNorm: config.dataset_average_activation_norm.in,
      activation: (factor) => ({
        kind: "jumprelu",
        threshold: heldTensor(Float32Array.of(factor * config.jump_relu_threshold)),
        weighByDecoderNorm: true,
      }),
    }));
  },
};

export const llamaScopeR1: FolderFamily = {
  name: "Llama Scope R1",
  weights: "sae_weights.safetensors",
  config: "config.json",
  async open(place) {
    const config = await place.config("config.json", commonSchema.refine(isSae, NOT_AN_SAE));
    return opened(config, "deepseek-ai/DeepSeek-R1-Distill-Llama-8B", (index) => ({
      averageNorm: index.read(
        index.names.find((name) => NORM_TENSOR.test(name)) ?? "dataset_average_activation_norm",
      )[0],
      activation: () => ({
        kind: "jumprelu",
        threshold: heldTensor(index.read("log_jumprelu_threshold").map(Math.exp)),
      }),
    }));
  },
};
