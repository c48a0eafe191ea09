/** What is known of a model without its weights: enough to tokenize for it, and to take its activations from any source. */
import * as z from "zod";
import { InputError } from "../store/errors";
import { checked, readJson } from "../store/json";
import type { Repository } from "../store/repository";
import { describeNetwork } from "./architectures";
import { readTokenizerConfig, type TokenizerConfig } from "./chat-template";
import type { Network } from "./network";

export interface ModelShape {
  /** Of the residual stream. */
  readonly width: number;
  readonly blocks: number;
  /** The most tokens that the model reads at once. */
  readonly context: number;
  /** The embedding's rows. */
  readonly vocabulary: number;
}

/** A model whose config has been read. Nothing large has been downloaded yet. */
export interface ModelConfig {
  readonly repository: Repository;
  readonly configFile: string;
  readonly shape: ModelShape;
  /** Absent for a model that the local engine cannot run. */
  readonly network?: Network;
  readonly bosId?: number;
}

export interface Model extends ModelShape, TokenizerConfig {
  readonly name: string;
  /**
   * Of the config, the tokenizer and the shards up to the lens's hook, so a probe's does not depend on what else is read.
   * Absent for a folder that holds no weights.
   */
  readonly fingerprint?: string;
  readonly tokenizerFile: string;
  /** From `config.json`, for a tokenizer whose own config names no BOS, as GPT-2's does not. */
  readonly bosId?: number;
}

export const TOKENIZER_FILE = "tokenizer.json";

const bosSchema = z.object({ bos_token_id: z.int().optional().catch(undefined) });

const size = z.int().positive();
const sizesSchema = z.object({
  hidden_size: size,
  num_hidden_layers: size,
  vocab_size: size,
  max_position_embeddings: size.nullish(),
});

/** The `attribute_map` of transformers' older config classes. */
const OLDER_KEYS = {
  n_embd: "hidden_size",
  d_model: "hidden_size",
  n_layer: "num_hidden_layers",
  n_layers: "num_hidden_layers",
  num_layers: "num_hidden_layers",
  n_positions: "max_position_embeddings",
  max_seq_len: "max_position_embeddings",
};

/** For any `model_type`. A model with several modalities has its language model's sizes in `text_config`. */
const shapeSchema = z
  .looseObject({ text_config: z.looseObject({}).nullish() })
  .transform((config): unknown => {
    const own: Record<string, unknown> = config.text_config ?? config;
    const older = Object.entries(OLDER_KEYS).flatMap(([key, usual]) =>
      key in own ? [[usual, own[key]] as const] : [],
    );
    return { ...Object.fromEntries(older), ...own };
  })
  .pipe(sizesSchema)
  .transform((sizes) => ({
    width: sizes.hidden_size,
    blocks: sizes.num_hidden_layers,
    context: sizes.max_position_embeddings ?? Infinity,
    vocabulary: sizes.vocab_size,
  }));

/** Refuses a model that the local engine cannot run. */
export async function openCheckpoint(repository: Repository): Promise<ModelConfig & { readonly network: Network }> {
  const { config, ...rest } = await readConfig(repository);
  const network = describeNetwork(config, repository.name);
  const { width, context, blocks, embedding } = network;
  return { ...rest, network, shape: { width, context, blocks: blocks.length, vocabulary: embedding.shape[0] } };
}

/** For any architecture and any quantisation. */
export async function openModelConfig(repository: Repository): Promise<ModelConfig> {
  const { config, ...rest } = await readConfig(repository);
  return openCheckpoint(repository).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    return { ...rest, shape: checked(config, shapeSchema, `${repository.name}/config.json`) };
  });
}

async function readConfig(repository: Repository) {
  const configFile = await repository.find("config.json");
  if (!configFile) {
    const isAdapter = repository.listing?.includes("adapter_config.json");
    throw new InputError(
      `${repository.name} has no config.json, so it is not a model. ${isAdapter ? "Give it as an adapter." : "Check the name."}`,
    );
  }
  const [config, source] = [await readJson(configFile, z.unknown()), `${repository.name}/config.json`];
  return { repository, configFile, config, bosId: checked(config, bosSchema, source).bos_token_id };
}

/** Downloads the tokenizer and the template. */
export async function describeModel({ repository, shape, bosId }: ModelConfig): Promise<Model> {
  const [tokenizerFile] = await repository.fetch([TOKENIZER_FILE]);
  return { name: repository.name, ...shape, tokenizerFile, bosId, ...(await readTokenizerConfig(repository)) };
}
