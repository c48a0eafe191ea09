import * as z from "zod";
import type { Block, Linear, Network } from "../network";
import { harmless } from "./fields";
import { defineArchitecture, moduleAt, nonlinearity, size, buildUnembedding } from "./parts";

const configSchema = z.object({
  vocab_size: size.default(50_257),
  n_positions: size.default(1024),
  n_embd: size.default(768),
  n_layer: size.default(12),
  n_head: size.default(12),
  n_inner: size.nullish(),
  activation_function: nonlinearity("gelu_new"),
  layer_norm_epsilon: z.number().default(1e-5),
  scale_attn_weights: z.boolean().default(true),
  scale_attn_by_inverse_layer_idx: z.boolean().default(false),
  tie_word_embeddings: z.boolean().default(true),
  // This guards fp16 against overflow.
  reorder_and_upcast_attn: harmless,
  // Published configs keep these from releases of transformers that read them.
  n_ctx: harmless,
  n_special: harmless,
  predict_special_tokens: harmless,
});

export const gpt2 = defineArchitecture(configSchema, (config): Network => {
  const { n_embd: width, n_head: heads } = config;
  const [headDim, mlpWidth] = [width / heads, config.n_inner ?? 4 * width];
  const at = (prefix: string) => moduleAt(prefix, "layer", config.layer_norm_epsilon);

  const block = (index: number): Block => {
    const { linear, norm } = at(`h.${index}.`);
    const conv1d = (name: string, outputs: number, inputs: number): Linear => {
      const { weight, bias } = linear(name, outputs, inputs, true);
      return { weight: { ...weight, isStoredTransposed: true }, bias };
    };
    return {
      attentionNorm: norm("ln_1", width),
      attention: {
        projections: [conv1d("attn.c_attn", 3 * width, width)],
        output: conv1d("attn.c_proj", width, width),
        heads,
        keyValueHeads: heads,
        headDim,
        scale:
          (config.scale_attn_weights ? headDim ** -0.5 : 1) / (config.scale_attn_by_inverse_layer_idx ? index + 1 : 1),
      },
      mlpNorm: norm("ln_2", width),
      mlp: {
        up: conv1d("mlp.c_fc", mlpWidth, width),
        down: conv1d("mlp.c_proj", width, mlpWidth),
        nonlinearity: config.activation_function,
      },
    };
  };

  const embedding = at("").weight("wte.weight", config.vocab_size, width);
  return {
    width,
    context: config.n_positions,
    embedding,
    positions: at("").weight("wpe.weight", config.n_positions, width),
    blocks: Array.from({ length: config.n_layer }, (_, index) => block(index)),
    finalNorm: at("").norm("ln_f", width),
    head: { unembedding: buildUnembedding(embedding, config.tie_word_embeddings) },
  };
});
