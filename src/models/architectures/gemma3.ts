import * as z from "zod";
import { decoder, layerRope, ropeByLayerType } from "./decoder";
import { gemmaDepartures, gemmaSchema } from "./gemma2";
import { takeTextPart } from "./multimodal";
import { defineArchitecture, isFullAttention, size, unsupported } from "./parts";

const schema = gemmaSchema.extend({
  vocab_size: size.default(262_208),
  max_position_embeddings: size.default(131_072),
  sliding_window_pattern: size.default(6),
  rope_local_base_freq: z.number().positive().default(10_000),
  rope_scaling: layerRope.nullish(),
  rope_parameters: ropeByLayerType.nullish(),
  // transformers reads this key and then does not use it, so what it was meant to do is unknown.
  attn_logit_softcapping: z.null(unsupported).optional(),
});

export const gemma3Text = defineArchitecture(schema, (config) => {
  const { full_attention: full, sliding_attention: sliding } = config.rope_parameters ?? {};
  const theta = full?.rope_theta ?? config.rope_theta ?? 1_000_000;
  const local = { name: "local", theta: config.rope_local_base_freq, rope: sliding };
  const global = { name: "global", theta, rope: config.rope_scaling ?? full };
  return decoder(config, {
    ...gemmaDepartures(config, config.sliding_window_pattern),
    queryKeyNorms: "each head",
    rope: (block) => (isFullAttention(config, config.sliding_window_pattern, block) ? global : local),
  });
});

/** In the multimodal model, transformers caps no logits. */
export const gemma3 = takeTextPart(gemma3Text, true).transform(({ head, ...network }) => ({
  ...network,
  head: head && { unembedding: head.unembedding },
}));
