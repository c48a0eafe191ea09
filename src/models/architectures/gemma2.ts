import * as z from "zod";
import { decoder, decoderSchema, type Departures, singleRope } from "./decoder";
import { harmless } from "./fields";
import { defineArchitecture, isFullAttention, isOff, layerTypes, nonlinearity, size } from "./parts";

/** Gemma 3's published configs leave out whatever has its default value, so even the sizes have one. */
export const gemmaSchema = decoderSchema.extend({
  hidden_size: size.default(2304),
  intermediate_size: size.default(9216),
  num_hidden_layers: size.default(26),
  num_attention_heads: size.default(8),
  num_key_value_heads: size.default(4),
  head_dim: size.default(256),
  hidden_activation: nonlinearity("gelu_pytorch_tanh"),
  // Published configs have this too, but transformers reads only the one above.
  hidden_act: harmless,
  attention_bias: z.boolean().default(false),
  query_pre_attn_scalar: z.number().positive().default(256),
  sliding_window: size.nullable().default(4096),
  layer_types: layerTypes,
  tie_word_embeddings: z.boolean().default(true),
  final_logit_softcapping: z.number().positive().nullish(),
  use_bidirectional_attention: isOff,
});

type Config = Omit<z.output<typeof gemmaSchema>, "rope_parameters">;

export function gemmaDepartures(config: Config, period: number, softCap?: number | null): Omit<Departures, "rope"> {
  return {
    normKind: "gemma",
    normPlace: "around",
    scalesEmbedding: true,
    logitSoftCap: config.final_logit_softcapping ?? undefined,
    nonlinearity: config.hidden_activation,
    biases: { projections: config.attention_bias, output: config.attention_bias },
    attention: (block) => ({
      scale: config.query_pre_attn_scalar ** -0.5,
      softCap: softCap ?? undefined,
      window: isFullAttention(config, period, block) ? undefined : (config.sliding_window ?? undefined),
    }),
  };
}

const schema = gemmaSchema.extend({
  vocab_size: size.default(256_000),
  max_position_embeddings: size.default(8192),
  attn_logit_softcapping: z.number().positive().nullable().default(50),
  final_logit_softcapping: z.number().positive().nullable().default(30),
  // Published configs repeat `sliding_window` under this name.
  sliding_window_size: harmless,
});

export const gemma2 = defineArchitecture(schema, (config) =>
  decoder(config, { ...gemmaDepartures(config, 2, config.attn_logit_softcapping), rope: () => singleRope(config) }),
);
