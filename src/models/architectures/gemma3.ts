import * as z from "zod";
import { decoder, wholeRope } from "./decoder";
import { gemmaDepartures, gemmaSchema, slides } from "./gemma2";
import { size, buildUnembedding, unsupported } from "./parts";

export const gemma3Text = gemmaSchema
  .extend({
    vocab_size: size.default(262_208),
    max_position_embeddings: size.default(131_072),
    sliding_window_pattern: size.default(6),
    rope_theta: z.number().positive().default(1_000_000),
    rope_local_base_freq: z.number().positive().default(10_000),
    rope_parameters: z
      .strictObject({ full_attention: wholeRope.nullish(), sliding_attention: wholeRope.nullish() })
      .nullish(),
    // transformers reads this key and then does not use it, so what it was meant to do cannot be told.
    attn_logit_softcapping: z.null(unsupported).optional(),
  })
  .transform((config) => {
    const { full_attention: full, sliding_attention: sliding } = config.rope_parameters ?? {};
    const local = { name: "local", theta: config.rope_local_base_freq, rope: sliding };
    const global = { name: "global", theta: full?.rope_theta ?? config.rope_theta, rope: config.rope_scaling ?? full };
    return decoder(config, {
      ...gemmaDepartures(config, config.sliding_window_pattern),
      hasHeadNorms: true,
      rope: (block) => (slides(config, config.sliding_window_pattern, block) ? local : global),
    });
  });

/** The text part of the multimodal model. There, transformers ties by the outer config, and caps no logits. */
export const gemma3 = z
  .object({ text_config: gemma3Text, tie_word_embeddings: z.boolean().nullable().default(true) })
  .transform(({ text_config: network, tie_word_embeddings: isTied }) => ({
    ...network,
    head: { unembedding: buildUnembedding(network.embedding, !!isTied) },
  }));
