import * as z from "zod";
import type { Attention, Block, Network } from "../network";
import { decoder, layerRope, ropeByLayerType } from "./decoder";
import { harmless } from "./fields";
import { gemmaSchema } from "./gemma2";
import { takeTextPart } from "./multimodal";
import { defineArchitecture, isFullAttention, moduleAt, size, unsupported } from "./parts";

const count = z.int().nonnegative();

/** The `gemma4_unified` models, which have no inputs for each layer. */
const unifiedSchema = gemmaSchema.omit({ rope_theta: true, rope_scaling: true, query_pre_attn_scalar: true }).extend({
  vocab_size: size.default(262_144),
  num_hidden_layers: size.default(30),
  max_position_embeddings: size.default(262_144),
  sliding_window: size.default(1024),
  rope_parameters: ropeByLayerType.extend({ full_attention: layerRope, sliding_attention: layerRope }).prefault({
    full_attention: { rope_type: "proportional", partial_rotary_factor: 0.25 },
    sliding_attention: {},
  }),
  // Text is read causally unless this is "all".
  use_bidirectional_attention: z.literal("vision", unsupported).nullish(),
  attention_k_eq_v: z.boolean().default(false),
  global_head_dim: size.default(512),
  num_global_key_value_heads: size.nullish(),
  // What later releases of transformers write in place of the two fields above.
  per_layer_config: z
    .record(z.string().regex(/^\d+$/), z.strictObject({ head_dim: size, num_key_value_heads: size }).partial())
    .nullish(),
  num_kv_shared_layers: count.default(0),
  use_double_wide_mlp: z.boolean().default(false),
  hidden_size_per_layer_input: z.literal(0, unsupported).default(0),
  vocab_size_per_layer_input: size.default(262_144),
  enable_moe_block: z.literal(false, "a mixture of experts is not supported").optional(),
  num_experts: harmless,
  top_k_experts: harmless,
  moe_intermediate_size: harmless,
  expert_intermediate_size: harmless,
});

const schema = unifiedSchema.extend({
  max_position_embeddings: size.default(131_072),
  sliding_window: size.default(512),
  hidden_size_per_layer_input: count.default(256),
});

type Config = z.output<typeof schema>;

export const gemma4Text = defineArchitecture(schema.superRefine(checkSharing), buildNetwork);
export const gemma4UnifiedText = defineArchitecture(unifiedSchema.superRefine(checkSharing), buildNetwork);
export const gemma4 = takeTextPart(gemma4Text, true);
export const gemma4Unified = takeTextPart(gemma4UnifiedText, true);

/** transformers gives the last block full attention, whatever the config says. */
function slides(config: Config, block: number): boolean {
  return block < config.num_hidden_layers - 1 && !isFullAttention(config, 6, block);
}

/** The last blocks share the KV cache of the last block of their type that has its own. It is -1 if none has. */
function findKvBlock(config: Config, block: number): number | undefined {
  const length = config.num_hidden_layers - config.num_kv_shared_layers;
  if (block < length) return undefined;
  return Array.from({ length }, (_, owner) => slides(config, owner)).lastIndexOf(slides(config, block));
}

function checkSharing(config: Config, context: z.RefinementCtx): void {
  if (Array.from({ length: config.num_hidden_layers }, (_, block) => findKvBlock(config, block)).includes(-1))
    context.addIssue({
      code: "custom",
      path: ["num_kv_shared_layers"],
      input: config.num_kv_shared_layers,
      message: "it leaves a block with no KV cache to share",
    });
}

function getHeadSizes(config: Config, block: number): { head_dim?: number; num_key_value_heads?: number } {
  if (config.per_layer_config !== undefined)
    return Object.entries(config.per_layer_config ?? {}).find(([key]) => Number(key) === block)?.[1] ?? {};
  if (slides(config, block)) return {};
  const heads = config.attention_k_eq_v ? config.num_global_key_value_heads : undefined;
  return { head_dim: config.global_head_dim, num_key_value_heads: heads ?? config.num_key_value_heads };
}

function buildNetwork(config: Config): Network {
  const { hidden_size: width, hidden_size_per_layer_input: inputWidth, num_hidden_layers: depth } = config;
  const isShared = (block: number) => findKvBlock(config, block) !== undefined;
  const network = decoder(config, {
    nonlinearity: config.hidden_activation,
    biases: { projections: config.attention_bias, output: config.attention_bias },
    normPlace: "around",
    queryKeyNorms: "each head",
    scalesEmbedding: true,
    logitSoftCap: config.final_logit_softcapping ?? undefined,
    sizes: (block) => ({
      ...getHeadSizes(config, block),
      intermediate_size: config.intermediate_size * (config.use_double_wide_mlp && isShared(block) ? 2 : 1),
    }),
    rope: (block) =>
      slides(config, block)
        ? { name: "local", theta: 10_000, rope: config.rope_parameters.sliding_attention }
        : { name: "global", theta: 1_000_000, rope: config.rope_parameters.full_attention },
    attention: (block) => ({ scale: 1, window: slides(config, block) ? config.sliding_window : undefined }),
  });
  const { weight, linear, norm } = moduleAt("", "rms", config.rms_norm_eps);
  return {
    ...network,
    blocks: network.blocks.map((block, index) => ({
      ...block,
      attention: shareProjections(config, block.attention, index),
      layerInput: inputWidth > 0 ? buildLayerInput(config, index) : undefined,
      outputScale: weight(`layers.${index}.layer_scalar`, 1),
    })),
    ...(inputWidth > 0 && {
      layerEmbedding: {
        table: weight("embed_tokens_per_layer.weight", config.vocab_size_per_layer_input, depth * inputWidth),
        projection: linear("per_layer_model_projection", depth * inputWidth, width, false),
        norm: norm("per_layer_projection_norm", inputWidth),
        width: inputWidth,
      },
    }),
    unusedModules: [...network.blocks.keys()]
      .filter(isShared)
      .flatMap((block) => ["k_proj", "v_proj", "k_norm"].map((name) => `layers.${block}.self_attn.${name}`)),
  };
}

function shareProjections(config: Config, attention: Attention, block: number): Attention {
  const [queries, keys] = attention.projections;
  const kvBlock = findKvBlock(config, block);
  if (kvBlock !== undefined) return { ...attention, projections: [queries], keyNorm: undefined, kvBlock };
  const own = { ...attention, valueNormEpsilon: config.rms_norm_eps };
  const areKeysValues = config.attention_k_eq_v && !slides(config, block);
  return areKeysValues ? { ...own, projections: [queries, keys], areKeysValues } : own;
}

function buildLayerInput(config: Config, index: number): Block["layerInput"] {
  const { hidden_size: width, hidden_size_per_layer_input: inputWidth } = config;
  const { linear, norm } = moduleAt(`layers.${index}.`, "rms", config.rms_norm_eps);
  return {
    index,
    gate: linear("per_layer_input_gate", inputWidth, width, false),
    nonlinearity: config.hidden_activation,
    output: linear("per_layer_projection", width, inputWidth, false),
    norm: norm("post_per_layer_input_norm", width),
  };
}
