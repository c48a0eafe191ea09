/** What the architectures' files are written with. */
import * as z from "zod";
import type { Linear, Network, Nonlinearity, Norm, Weight } from "../network";
import { refuseUnknownFields } from "./fields";

export const size = z.int().positive();
export const unsupported = "not supported";
export const isOff = z.literal(false, unsupported).nullish();

const NONLINEARITIES = {
  silu: "silu",
  swish: "silu",
  gelu: "gelu",
  gelu_new: "gelu-tanh",
  gelu_fast: "gelu-tanh",
  gelu_pytorch_tanh: "gelu-tanh",
  relu: "relu",
} as const satisfies Record<string, Nonlinearity>;

type ActivationName = keyof typeof NONLINEARITIES;

/** One of transformers' names for an activation function. */
export const nonlinearity = (fallback: ActivationName) =>
  z
    .enum(Object.keys(NONLINEARITIES) as ActivationName[], unsupported)
    .nullish()
    .transform((name) => NONLINEARITIES[name ?? fallback]);

export const layerTypes = z.array(z.enum(["full_attention", "sliding_attention"], unsupported)).nullish();

/** @param period Without `layer_types`, the last block in each run of this many has full attention. */
export function isFullAttention(
  config: { readonly layer_types?: readonly string[] | null },
  period: number,
  block: number,
): boolean {
  return config.layer_types ? config.layer_types[block] === "full_attention" : (block + 1) % period === 0;
}

const LISTS_BY_BLOCK = ["layer_types", "no_rope_layers"];

/** Parses a config into a network. A field that the schema lacks is refused, unless it is known to be harmless. */
export function defineArchitecture<Schema extends z.ZodObject>(
  schema: Schema,
  build: (config: z.output<Schema>) => Network,
): z.ZodType<Network> {
  return refuseUnknownFields(schema)
    .superRefine((config, context) => {
      for (const key of LISTS_BY_BLOCK) {
        const input = config[key];
        if (Array.isArray(input) && input.length < Number(config.num_hidden_layers))
          context.addIssue({ code: "custom", path: [key], input, message: "it is shorter than num_hidden_layers" });
      }
    })
    .transform(build);
}

/** The output matrix, which has a tensor of its own unless the model ties it to the embedding. */
export function buildUnembedding(embedding: Weight, isTied: boolean, name = "lm_head.weight"): Weight {
  return isTied ? embedding : { name, shape: embedding.shape };
}

/** Names the weights below a module. */
export function moduleAt(prefix: string, normKind: Norm["kind"], epsilon: number) {
  const weight = (name: string, ...shape: number[]): Weight => ({ name: `${prefix}${name}`, shape });
  return {
    weight,
    linear: (name: string, outputs: number, inputs: number, hasBias: boolean): Linear => ({
      weight: weight(`${name}.weight`, outputs, inputs),
      bias: hasBias ? weight(`${name}.bias`, outputs) : undefined,
    }),
    norm: (name: string, width: number): Norm => ({
      kind: normKind,
      weight: weight(`${name}.weight`, width),
      bias: normKind === "layer" ? weight(`${name}.bias`, width) : undefined,
      epsilon,
    }),
  };
}
