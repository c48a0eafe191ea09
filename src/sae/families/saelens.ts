import * as z from "zod";
import { InputError } from "../../store/errors";
import type { TensorIndex } from "../../store/tensors/tensor-index";
import type { Activation, Transform } from "../sae";
import { readCore, type FolderFamily, PLAIN_NAMES, refuseScalingFactor, size, unsupported } from "./family";

/** Version 6 moved the model's facts into `metadata`. Before it, some keys had other names, and a BOS was the default. */
function flatten({ metadata, ...config }: Record<string, unknown>): Record<string, unknown> {
  if (typeof metadata === "object" && metadata) return { ...config, ...metadata };
  const { hook_point: hook_name, hook_point_head_index: hook_head_index, activation_fn_str: activation_fn } = config;
  return { hook_name, hook_head_index, activation_fn, prepend_bos: true, ...config };
}

const configSchema = z
  .looseObject({})
  .transform(flatten)
  .pipe(
    z.object({
      d_in: size,
      architecture: z.enum(["standard", "gated", "jumprelu", "topk"], unsupported).default("standard"),
      k: size.nullish(),
      activation_fn: z.enum(["relu", "topk"], unsupported).optional(),
      activation_fn_kwargs: z
        .object({ k: size.optional(), signed: z.literal(false, unsupported).optional() })
        .nullish(),
      apply_b_dec_to_input: z.boolean().default(true),
      rescale_acts_by_decoder_norm: z.boolean().default(false),
      normalize_activations: z
        .literal(
          ["none", null, false, true, "expected_average_only_in", "layer_norm", "constant_norm_rescale"],
          unsupported,
        )
        .optional(),
      reshape_activations: z.enum(["none", "hook_z"], unsupported).optional(),
      model_name: z.string().nullish(),
      hook_name: z.string().nullish(),
      hook_head_index: z.null(unsupported).optional(),
      context_size: size.nullish(),
      prepend_bos: z.boolean().nullish(),
      model_from_pretrained_kwargs: z
        .object({
          center_writing_weights: z.boolean().optional(),
          fold_value_biases: z.literal(false, unsupported).optional(),
        })
        .nullish(),
    }),
  );

type Config = z.output<typeof configSchema>;

/** What SAELens' registry says of a release, and its `cfg.json` does not. */
const CENTRED = /GPT2-Small-SAEs-Reformatted|GPT2-Small-Feature-Splitting-Experiment-Layer-8|gpt2-small-mlp-out-saes/i;
const CONSTANT_NORM = /Mistral-7B-Residual-Stream-SAEs/i;
const GPT2_MLP = /gpt2-small-mlp-out-saes.*blocks\.(\d+)\./i;
const GPT2_MLP_SCALES = [
  1.049317316, 2.369398401, 1.641193498, 1.895852216, 1.816734787, 1.550234472, 1.323774281, 1.104290511, 0.9123762783,
  0.6955335635, 0.3619728927, 0.2851548653,
];

export const saeLens: FolderFamily = {
  name: "SAELens",
  weights: "sae_weights.safetensors",
  config: "cfg.json",
  async open(place) {
    const config = await place.config("cfg.json", configSchema);
    const transforms = readTransforms(config, place.path);
    return {
      model: config.model_name ?? undefined,
      hook: config.hook_name ?? undefined,
      inputWidth: config.d_in,
      trainedWithBos: config.prepend_bos ?? false,
      context: config.context_size ?? undefined,
      read(index) {
        refuseScalingFactor(index);
        const core = readCore(index, {
          ...PLAIN_NAMES,
          encoderBias: config.architecture === "gated" ? "b_gate" : "b_enc",
        });
        return {
          ...core,
          subtractsDecoderBias: config.apply_b_dec_to_input,
          transforms,
          activation: readActivation(config, index, core.features),
        };
      },
    };
  },
};

function readTransforms(config: Config, path: string): Transform[] {
  const isCentred = CENTRED.test(path) || config.model_from_pretrained_kwargs?.center_writing_weights;
  // Centring changes what is written to the residual, and so not what a head gives before that.
  const centre: Transform[] = isCentred && !config.hook_name?.endsWith("hook_z") ? [{ kind: "centre" }] : [];
  switch (CONSTANT_NORM.test(path) ? "constant_norm_rescale" : config.normalize_activations) {
    case "layer_norm":
      return [...centre, { kind: "standardise" }];
    case "constant_norm_rescale":
      return [...centre, { kind: "constant norm" }];
    case true:
    case "expected_average_only_in": {
      const layer = GPT2_MLP.exec(path)?.[1];
      if (layer) return [...centre, { kind: "scale", factor: GPT2_MLP_SCALES[Number(layer)] }];
      throw new InputError(
        `${path}: "normalize_activations" calls for a constant that the SAE's files do not hold. ` +
          "Load it with SAELens, which folds the constant in, and save it again.",
      );
    }
    default:
      return centre;
  }
}

function readActivation(config: Config, index: TensorIndex, features: number): Activation {
  const vector = (name: string) => index.get(name, [features]);
  if (config.architecture === "topk" || config.activation_fn === "topk") {
    const k = config.activation_fn_kwargs?.k ?? config.k;
    if (!k) throw new InputError(`${index.source}: the config of a top-k SAE has to give "k".`);
    return { kind: "topk", k, weighByDecoderNorm: config.rescale_acts_by_decoder_norm };
  }
  if (config.architecture === "gated")
    return { kind: "gated", logGain: vector("r_mag"), magnitudeBias: vector("b_mag") };
  return config.architecture === "jumprelu" ? { kind: "jumprelu", threshold: vector("threshold") } : { kind: "relu" };
}
