import * as z from "zod";
import { decoder, decoderSchema, singleRope } from "./decoder";
import { defineArchitecture, nonlinearity, size } from "./parts";

const schema = decoderSchema.extend({
  max_position_embeddings: size.default(2048),
  hidden_act: nonlinearity("silu"),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
});

export const llama = defineArchitecture(schema, (config) =>
  decoder(config, {
    nonlinearity: config.hidden_act,
    biases: { projections: config.attention_bias, output: config.attention_bias, mlp: config.mlp_bias },
    rope: () => singleRope(config),
  }),
);
