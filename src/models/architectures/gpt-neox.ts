import * as z from "zod";
import type { Block, Network } from "../network";
import { buildRotary, ropeSchema } from "../rotary";
import { harmless } from "./fields";
import { defineArchitecture, moduleAt, nonlinearity, size, buildUnembedding } from "./parts";

const configSchema = z.object({
  vocab_size: size,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: size,
  num_attention_heads: size,
  max_position_embeddings: size.default(2048),
  hidden_act: nonlinearity("gelu"),
  layer_norm_eps: z.number().default(1e-5),
  use_parallel_residual: z.boolean().default(true),
  attention_bias: z.boolean().default(true),
  rotary_emb_base: z.number().positive().default(10_000),
  rotary_pct: z.number().positive().max(1).default(0.25),
  // transformers 4 writes these as copies of the two above, and transformers 5 does not read them.
  rope_theta: harmless,
  partial_rotary_factor: harmless,
  rope_scaling: ropeSchema.nullish(),
  rope_parameters: ropeSchema.nullish(),
  tie_word_embeddings: z.boolean().default(false),
});

export const gptNeox = defineArchitecture(configSchema, (config): Network => {
  const { hidden_size: width, intermediate_size: mlpWidth, num_attention_heads: heads } = config;
  const headDim = width / heads;
  const rope = config.rope_scaling ?? config.rope_parameters;
  const settings = { name: "all", rope, theta: config.rotary_emb_base, share: config.rotary_pct };
  const rotary = buildRotary(settings, headDim, config.max_position_embeddings);
  const at = (prefix: string) => moduleAt(prefix, "layer", config.layer_norm_eps);

  const block = (index: number): Block => {
    const { linear, norm } = at(`layers.${index}.`);
    return {
      attentionNorm: norm("input_layernorm", width),
      attention: {
        projections: [linear("attention.query_key_value", 3 * width, width, config.attention_bias)],
        isInterleaved: true,
        output: linear("attention.dense", width, width, config.attention_bias),
        heads,
        keyValueHeads: heads,
        headDim,
        rotary,
        scale: headDim ** -0.5,
      },
      mlpNorm: norm("post_attention_layernorm", width),
      mlp: {
        up: linear("mlp.dense_h_to_4h", mlpWidth, width, true),
        down: linear("mlp.dense_4h_to_h", width, mlpWidth, true),
        nonlinearity: config.hidden_act,
      },
      isParallel: config.use_parallel_residual,
    };
  };

  const embedding = at("").weight("embed_in.weight", config.vocab_size, width);
  return {
    width,
    context: config.max_position_embeddings,
    embedding,
    blocks: Array.from({ length: config.num_hidden_layers }, (_, index) => block(index)),
    finalNorm: at("").norm("final_layer_norm", width),
    head: { unembedding: buildUnembedding(embedding, config.tie_word_embeddings, "embed_out.weight") },
  };
});
