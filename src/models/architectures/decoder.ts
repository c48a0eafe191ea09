/** The layout that Llama, Mistral, Qwen and Gemma share. Each of their files says how it departs from it. */
import * as z from "zod";
import type { Attention, Block, Network, Nonlinearity } from "../network";
import { type Rope, ropeSchema, rotaryFrequencies } from "../rotary";
import { isOff, moduleAt, size, buildUnembedding } from "./parts";

/** Rotation of a part of each head belongs to other architectures: transformers ignores it here, or fails. */
export const wholeRope = ropeSchema.refine(
  (rope) => (rope.partial_rotary_factor ?? 1) === 1,
  "partial_rotary_factor is not supported",
);

export const decoderSchema = z.object({
  vocab_size: size,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size,
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.nullish(),
  rms_norm_eps: z.number().default(1e-6),
  rope_theta: z.number().positive().default(10_000),
  rope_scaling: wholeRope.nullish(),
  rope_parameters: wholeRope.nullish(),
  tie_word_embeddings: z.boolean().default(false),
  rope_interleaved: isOff,
  partial_rotary_factor: z.literal(1, "only 1 is supported").nullish(),
});

type Config = Omit<z.output<typeof decoderSchema>, "rope_parameters"> & { readonly max_position_embeddings: number };

export interface Departures {
  readonly nonlinearity: Nonlinearity;
  readonly biases?: { readonly projections?: boolean; readonly output?: boolean; readonly mlp?: boolean };
  /** Whether queries and keys are normalised, head by head. */
  readonly hasHeadNorms?: boolean;
  /** Gemma's norms, before and after each half of a block, and its scaled embedding. */
  readonly isGemma?: boolean;
  readonly logitSoftCap?: number;
  readonly rope: (block: number) => { readonly name: string; readonly theta: number; readonly rope?: Rope | null };
  readonly attention?: (block: number) => Partial<Pick<Attention, "scale" | "softCap" | "window">>;
}

export function singleRope(config: z.output<typeof decoderSchema>): Departures["rope"] {
  return () => ({ name: "all", theta: config.rope_theta, rope: config.rope_scaling ?? config.rope_parameters });
}

export function decoder(config: Config, departures: Departures): Network {
  const { hidden_size: width, intermediate_size: mlpWidth, num_attention_heads: heads } = config;
  const { biases = {}, hasHeadNorms, isGemma } = departures;
  const keyValueHeads = config.num_key_value_heads ?? heads;
  const headDim = config.head_dim ?? Math.floor(width / heads);
  const at = (prefix: string) => moduleAt(prefix, isGemma ? "gemma" : "rms", config.rms_norm_eps);

  const block = (index: number): Block => {
    const { linear, norm } = at(`layers.${index}.`);
    const { name, theta, rope } = departures.rope(index);
    const projection = (letter: string, count: number) =>
      linear(`self_attn.${letter}_proj`, count * headDim, width, !!biases.projections);
    return {
      attentionNorm: norm("input_layernorm", width),
      attention: {
        projections: [projection("q", heads), projection("k", keyValueHeads), projection("v", keyValueHeads)],
        output: linear("self_attn.o_proj", width, heads * headDim, !!biases.output),
        heads,
        keyValueHeads,
        headDim,
        ...(hasHeadNorms && {
          queryNorm: norm("self_attn.q_norm", headDim),
          keyNorm: norm("self_attn.k_norm", headDim),
        }),
        rotary: { name, frequencies: rotaryFrequencies(headDim, theta, rope) },
        scale: headDim ** -0.5,
        ...departures.attention?.(index),
      },
      mlpNorm: norm(isGemma ? "pre_feedforward_layernorm" : "post_attention_layernorm", width),
      mlp: {
        gate: linear("mlp.gate_proj", mlpWidth, width, !!biases.mlp),
        up: linear("mlp.up_proj", mlpWidth, width, !!biases.mlp),
        down: linear("mlp.down_proj", width, mlpWidth, !!biases.mlp),
        nonlinearity: departures.nonlinearity,
      },
      ...(isGemma && {
        attentionOutputNorm: norm("post_attention_layernorm", width),
        mlpOutputNorm: norm("post_feedforward_layernorm", width),
      }),
    };
  };

  const embedding = at("").weight("embed_tokens.weight", config.vocab_size, width);
  return {
    width,
    context: config.max_position_embeddings,
    embedding,
    embeddingScale: isGemma ? Math.sqrt(width) : undefined,
    blocks: Array.from({ length: config.num_hidden_layers }, (_, index) => block(index)),
    finalNorm: at("").norm("norm", width),
    head: { unembedding: buildUnembedding(embedding, config.tie_word_embeddings), softCap: departures.logitSoftCap },
  };
}
