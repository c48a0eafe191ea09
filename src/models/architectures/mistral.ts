import * as z from "zod";
import { decoder, decoderSchema, singleRope } from "./decoder";
import { defineArchitecture, nonlinearity, size, unsupported } from "./parts";

const schema = decoderSchema.extend({
  num_key_value_heads: size.nullable().default(8),
  max_position_embeddings: size.default(131_072),
  hidden_act: nonlinearity("silu"),
  // Absent means 4096, and null means off.
  sliding_window: size.nullable().default(4096),
  // With this key, transformers takes the model for a Ministral.
  layer_types: z.null(unsupported).optional(),
});

export const mistral = defineArchitecture(schema, (config) =>
  decoder(config, {
    nonlinearity: config.hidden_act,
    rope: () => singleRope(config),
    attention: () => ({ window: config.sliding_window ?? undefined }),
  }),
);
