/** The layout that Llama and its descendants share. Each of their files says how it departs from it. */
import * as z from "zod";
import type { Attention, Block, Network, Nonlinearity, Norm } from "../network";
import { buildRotary, ropeSchema, type RopeSettings } from "../rotary";
import { buildUnembedding, moduleAt, size } from "./parts";

/** Rotation of a part of each head belongs to other architectures: transformers ignores it here, or fails. */
const wholeRope = ropeSchema.refine(
  (rope) => rope.rope_type === "proportional" || (rope.partial_rotary_factor ?? 1) === 1,
  "partial_rotary_factor is not supported",
);

/** For one type of layer. transformers does not look for `truncate` there. */
export const layerRope = wholeRope.refine(
  (rope) => rope.rope_type !== "yarn" || rope.truncate,
  "truncate is not supported",
);

export const ropeByLayerType = z.strictObject(
  { full_attention: layerRope.nullish(), sliding_attention: layerRope.nullish() },
  'give these under "full_attention" and "sliding_attention", as libraries disagree on which blocks they apply to',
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
  rope_theta: z.number().positive().nullish(),
  rope_scaling: wholeRope.nullish(),
  rope_parameters: wholeRope.nullish(),
  tie_word_embeddings: z.boolean().default(false),
});

type RopeFields = "rope_theta" | "rope_scaling" | "rope_parameters";
type Config = Omit<z.output<typeof decoderSchema>, RopeFields> & { readonly max_position_embeddings: number };

export interface Departures {
  readonly nonlinearity: Nonlinearity;
  readonly biases?: { readonly projections?: boolean; readonly output?: boolean; readonly mlp?: boolean };
  readonly normKind?: Norm["kind"];
  /** Where each half of a block has its norms. By default, before it. */
  readonly normPlace?: "after" | "around";
  readonly queryKeyNorms?: "each head" | "all heads";
  readonly scalesEmbedding?: boolean;
  readonly logitSoftCap?: number;
  /** Undefined for a block that does not rotate. */
  readonly rope: (block: number) => RopeSettings | undefined;
  readonly attention?: (block: number) => Partial<Pick<Attention, "scale" | "softCap" | "window">>;
  /** For blocks that differ in size. */
  readonly sizes?: (block: number) => Partial<Pick<Config, "head_dim" | "num_key_value_heads" | "intermediate_size">>;
}

/** A network whose every block has softmax attention. */
export interface Decoder extends Network {
  readonly blocks: readonly (Block & { readonly attention: Attention })[];
}

export function singleRope(config: Pick<z.output<typeof decoderSchema>, RopeFields>, theta = 10_000): RopeSettings {
  return { name: "all", theta: config.rope_theta ?? theta, rope: config.rope_scaling ?? config.rope_parameters };
}

export function decoder(config: Config, departures: Departures): Decoder {
  const { hidden_size: width } = config;
  const { weight, norm } = moduleAt("", departures.normKind ?? "rms", config.rms_norm_eps);
  const embedding = weight("embed_tokens.weight", config.vocab_size, width);
  return {
    width,
    context: config.max_position_embeddings,
    embedding,
    embeddingScale: departures.scalesEmbedding ? Math.sqrt(width) : undefined,
    blocks: Array.from({ length: config.num_hidden_layers }, (_, index) =>
      buildBlock({ ...config, ...departures.sizes?.(index) }, departures, index),
    ),
    finalNorm: norm("norm", width),
    head: { unembedding: buildUnembedding(embedding, config.tie_word_embeddings), softCap: departures.logitSoftCap },
  };
}

function buildBlock(config: Config, departures: Departures, index: number): Decoder["blocks"][number] {
  const { hidden_size: width, intermediate_size: mlpWidth, num_attention_heads: heads } = config;
  const { biases = {}, normKind = "rms", normPlace, queryKeyNorms } = departures;
  const keyValueHeads = config.num_key_value_heads ?? heads;
  const headDim = config.head_dim ?? Math.floor(width / heads);
  const { linear, norm } = moduleAt(`layers.${index}.`, normKind, config.rms_norm_eps);
  const rope = departures.rope(index);
  const projection = (letter: string, count: number) =>
    linear(`self_attn.${letter}_proj`, count * headDim, width, !!biases.projections);
  const headNorm = (letter: string, count: number) =>
    queryKeyNorms && norm(`self_attn.${letter}_norm`, queryKeyNorms === "all heads" ? count * headDim : headDim);
  return {
    attention: {
      projections: [projection("q", heads), projection("k", keyValueHeads), projection("v", keyValueHeads)],
      output: linear("self_attn.o_proj", width, heads * headDim, !!biases.output),
      heads,
      keyValueHeads,
      headDim,
      queryNorm: headNorm("q", heads),
      keyNorm: headNorm("k", keyValueHeads),
      rotary: rope && buildRotary(rope, headDim, config.max_position_embeddings),
      scale: headDim ** -0.5,
      ...departures.attention?.(index),
    },
    mlp: {
      gate: linear("mlp.gate_proj", mlpWidth, width, !!biases.mlp),
      up: linear("mlp.up_proj", mlpWidth, width, !!biases.mlp),
      down: linear("mlp.down_proj", width, mlpWidth, !!biases.mlp),
      nonlinearity: departures.nonlinearity,
    },
    ...(normPlace !== "after" && {
      attentionNorm: norm("input_layernorm", width),
      mlpNorm: norm(normPlace ? "pre_feedforward_layernorm" : "post_attention_layernorm", width),
    }),
    ...(normPlace && {
      attentionOutputNorm: norm("post_attention_layernorm", width),
      mlpOutputNorm: norm("post_feedforward_layernorm", width),
    }),
  };
}
