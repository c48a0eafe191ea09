import * as z from "zod";
import { decoder, decoderSchema, layerRope, ropeByLayerType } from "./decoder";
import { defineArchitecture, isFullAttention, layerTypes, nonlinearity, size } from "./parts";

const THETA = 500_000;

const schema = decoderSchema.extend({
  max_position_embeddings: size.default(2048),
  rms_norm_eps: z.number().default(1e-5),
  hidden_act: nonlinearity("silu"),
  attention_bias: z.boolean().default(false),
  sliding_window: size.nullable().default(4096),
  layer_types: layerTypes,
  // transformers 4 takes this for every block, and transformers 5 only for those that do not slide.
  rope_theta: z.literal(THETA, 'give any other in "rope_parameters", for each type of layer').nullish(),
  rope_scaling: layerRope.nullish(),
  rope_parameters: ropeByLayerType.nullish(),
});

export const olmo3 = defineArchitecture(schema, (config) => {
  const { full_attention: full, sliding_attention: sliding } = config.rope_parameters ?? {};
  const local = { name: "local", theta: THETA, rope: sliding };
  const global = { name: "global", theta: full?.rope_theta ?? THETA, rope: config.rope_scaling ?? full };
  const slides = (block: number) => !isFullAttention(config, 4, block);
  return decoder(config, {
    nonlinearity: config.hidden_act,
    biases: { projections: config.attention_bias, output: config.attention_bias },
    normPlace: "after",
    queryKeyNorms: "all heads",
    rope: (block) => (slides(block) ? local : global),
    attention: (block) => ({ window: slides(block) ? (config.sliding_window ?? undefined) : undefined }),
  });
});
