import * as z from "zod";
import { decoder, decoderSchema, type Departures, singleRope } from "./decoder";
import { harmless } from "./fields";
import { defineArchitecture, layerTypes, nonlinearity, size } from "./parts";

export const qwenSchema = decoderSchema.extend({
  num_key_value_heads: size.nullable().default(32),
  max_position_embeddings: size.default(32_768),
  hidden_act: nonlinearity("silu"),
  use_sliding_window: z.boolean().default(false),
  sliding_window: size.nullable().default(4096),
  max_window_layers: z.int().default(28),
  layer_types: layerTypes,
});

export function qwenDepartures(config: z.output<typeof qwenSchema>): Departures {
  const slides = (block: number) =>
    config.use_sliding_window &&
    (config.layer_types ? config.layer_types[block] === "sliding_attention" : block >= config.max_window_layers);
  return {
    nonlinearity: config.hidden_act,
    rope: () => singleRope(config),
    attention: (block) => ({ window: slides(block) ? (config.sliding_window ?? undefined) : undefined }),
  };
}

// transformers has no such field: the biases are always there.
const schema = qwenSchema.extend({ attention_bias: harmless });

export const qwen2 = defineArchitecture(schema, (config) =>
  decoder(config, { ...qwenDepartures(config), biases: { projections: true } }),
);
