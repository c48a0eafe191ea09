import * as z from "zod";
import type { Network } from "../network";
import { harmless, refuseUnknownFields } from "./fields";
import { buildUnembedding } from "./parts";

/** The text part of a multimodal model. There, transformers ties the head to the embedding by the outer config. */
export function takeTextPart(text: z.ZodType<Network>, isTiedByDefault: boolean) {
  const schema = z.object({
    text_config: text,
    tie_word_embeddings: z.boolean().nullable().default(isTiedByDefault),
    // Training tools copy these out of the text's config.
    hidden_size: harmless,
    vocab_size: harmless,
  });
  return refuseUnknownFields(schema).transform(({ text_config: network, tie_word_embeddings: isTied }): Network => ({
    ...network,
    head: { ...network.head, unembedding: buildUnembedding(network.embedding, !!isTied) },
  }));
}
