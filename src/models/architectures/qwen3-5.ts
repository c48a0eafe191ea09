import * as z from "zod";
import type { Attention, LinearAttention } from "../network";
import { ropeSchema } from "../rotary";
import { decoder, decoderSchema, singleRope } from "./decoder";
import { harmless } from "./fields";
import { takeTextPart } from "./multimodal";
import { defineArchitecture, isFullAttention, moduleAt, nonlinearity, size, unsupported } from "./parts";

const schema = decoderSchema
  .extend({
    num_key_value_heads: size.default(4),
    head_dim: size.default(256),
    max_position_embeddings: size.default(32_768),
    hidden_act: nonlinearity("silu"),
    attention_bias: z.boolean().default(false),
    partial_rotary_factor: z.number().positive().max(1).default(0.25),
    rope_scaling: ropeSchema.nullish(),
    rope_parameters: ropeSchema.nullish(),
    layer_types: z.array(z.enum(["full_attention", "linear_attention"], unsupported)).nullish(),
    full_attention_interval: size.default(4),
    linear_conv_kernel_dim: z.int().min(2).default(4),
    linear_key_head_dim: size.default(128),
    linear_value_head_dim: size.default(128),
    linear_num_key_heads: size.default(16),
    linear_num_value_heads: size.default(32),
    // Published configs spell out what transformers takes for granted.
    attn_output_gate: z.literal(true, unsupported).optional(),
    output_gate_type: z.enum(["swish", "silu"], unsupported).optional(),
    mlp_only_layers: z.array(z.never(unsupported)).optional(),
    mamba_ssm_dtype: harmless,
  })
  .refine((config) => config.linear_num_value_heads % config.linear_num_key_heads === 0, {
    path: ["linear_num_value_heads"],
    error: "not a multiple of linear_num_key_heads",
  });

type Config = z.output<typeof schema>;

export const qwen35Text = defineArchitecture(schema, (config) => {
  const network = decoder(config, {
    nonlinearity: config.hidden_act,
    biases: { projections: config.attention_bias, output: config.attention_bias },
    normKind: "gemma",
    queryKeyNorms: "each head",
    rope: () => ({ ...singleRope(config), share: config.partial_rotary_factor }),
  });
  const blocks = network.blocks.map((block, index) => ({
    ...block,
    attention: isFullAttention(config, config.full_attention_interval, index)
      ? addGates(config, block.attention, index)
      : buildLinearAttention(config, index),
  }));
  return { ...network, blocks };
});

export const qwen35 = takeTextPart(qwen35Text, false);

function addGates(config: Config, attention: Attention, index: number): Attention {
  const { linear } = moduleAt(`layers.${index}.self_attn.`, "rms", config.rms_norm_eps);
  const queries = linear("q_proj", 2 * attention.heads * attention.headDim, config.hidden_size, config.attention_bias);
  return { ...attention, projections: attention.projections.with(0, queries), isGated: true };
}

function buildLinearAttention(config: Config, index: number): LinearAttention {
  const { hidden_size: width, linear_num_key_heads: keyHeads, linear_num_value_heads: heads } = config;
  const { linear_key_head_dim: keyDim, linear_value_head_dim: headDim } = config;
  const channels = 2 * keyHeads * keyDim + heads * headDim;
  const { weight, linear, norm } = moduleAt(`layers.${index}.linear_attn.`, "rms", config.rms_norm_eps);
  const projection = (name: string, outputs: number) => linear(`in_proj_${name}`, outputs, width, false);
  return {
    projections: [
      projection("qkv", channels),
      projection("z", heads * headDim),
      projection("b", heads),
      projection("a", heads),
    ],
    convolution: weight("conv1d.weight", channels, 1, config.linear_conv_kernel_dim),
    nonlinearity: config.hidden_act,
    stepBias: weight("dt_bias", heads),
    logDecayRate: weight("A_log", heads),
    headNorm: norm("norm", headDim),
    output: linear("out_proj", width, heads * headDim, false),
    heads,
    headDim,
    keyHeads,
    keyDim,
  };
}
