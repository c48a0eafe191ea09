import * as z from "zod";
import { decoder, decoderSchema, singleRope } from "./decoder";
import { harmless } from "./fields";
import { defineArchitecture, layerTypes, nonlinearity, size } from "./parts";

const schema = decoderSchema.extend({
  num_key_value_heads: size.nullable().default(4),
  max_position_embeddings: size.default(32_768),
  hidden_act: nonlinearity("silu"),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
  tie_word_embeddings: z.boolean().default(true),
  // Despite its name, 1 marks a block that rotates.
  no_rope_layers: z.array(z.literal([0, 1])).nullish(),
  no_rope_layer_interval: size.default(4),
  use_sliding_window: z.boolean().default(false),
  sliding_window: size.nullish(),
  layer_types: layerTypes,
  max_window_layers: harmless,
});

export const smolLm3 = defineArchitecture(schema, (config) => {
  const rotates = (block: number) => !!(config.no_rope_layers?.[block] ?? (block + 1) % config.no_rope_layer_interval);
  const slides = (block: number) =>
    config.layer_types
      ? config.layer_types[block] === "sliding_attention"
      : config.use_sliding_window && !rotates(block);
  return decoder(config, {
    nonlinearity: config.hidden_act,
    biases: { projections: config.attention_bias, output: config.attention_bias, mlp: config.mlp_bias },
    rope: (block) => (rotates(block) ? singleRope(config, 2_000_000) : undefined),
    attention: (block) => ({ window: slides(block) ? (config.sliding_window ?? undefined) : undefined }),
  });
});
