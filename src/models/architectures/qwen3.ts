import * as z from "zod";
import { decoder } from "./decoder";
import { defineArchitecture, size } from "./parts";
import { qwenDepartures, qwenSchema } from "./qwen2";

const schema = qwenSchema.extend({ head_dim: size.default(128), attention_bias: z.boolean().default(false) });

export const qwen3 = defineArchitecture(schema, (config) =>
  decoder(config, {
    ...qwenDepartures(config),
    biases: { projections: config.attention_bias, output: config.attention_bias },
    queryKeyNorms: "each head",
  }),
);
