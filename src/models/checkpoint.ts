import * as z from "zod";
import { computeFingerprint } from "../store/digest";
import { InputError } from "../store/errors";
import { checked, readJson } from "../store/json";
import type { Repository } from "../store/repository";
import { type StoredTensor, transposed } from "../store/tensors/tensor";
import { TensorIndex } from "../store/tensors/tensor-index";
import { describeNetwork } from "./architectures";
import { readTokenizerConfig, type TokenizerConfig } from "./chat-template";
import { baseName, type Network, type Weight, listWeights } from "./network";

/** A checkpoint whose config has been read. Nothing large has been downloaded yet. */
export interface Checkpoint {
  readonly repository: Repository;
  readonly configFile: string;
  readonly network: Network;
  readonly bosId?: number;
}

export interface Model extends TokenizerConfig {
  readonly name: string;
  readonly fingerprint: string;
  /** The part that runs. */
  readonly network: Network;
  /** By the names that the network uses. */
  readonly tensors: Readonly<Record<string, StoredTensor>>;
  readonly tokenizerFile: string;
  /** From `config.json`, for a tokenizer whose own config names no BOS, as GPT-2's does not. */
  readonly bosId?: number;
}

const SINGLE_FILE = "model.safetensors";
const shardIndexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });
const bosSchema = z.object({ bos_token_id: z.int().optional().catch(undefined) });

export async function openCheckpoint(repository: Repository): Promise<Checkpoint> {
  const configFile = await repository.find("config.json");
  if (!configFile) {
    const isAdapter = repository.listing?.includes("adapter_config.json");
    throw new InputError(
      `${repository.name} has no config.json, so it is not a model. ${isAdapter ? "Give it as an adapter." : "Check the name."}`,
    );
  }
  const [config, source] = [await readJson(configFile, z.unknown()), `${repository.name}/config.json`];
  return {
    repository,
    configFile,
    network: describeNetwork(config, repository.name),
    bosId: checked(config, bosSchema, source).bos_token_id,
  };
}

/** @param network The part of the checkpoint's network that will run. Shards that hold none of it are not downloaded. */
export async function loadModel(checkpoint: Checkpoint, network: Network): Promise<Model> {
  const { repository, configFile, bosId } = checkpoint;
  const weights = listWeights(network);
  const [tokenizerFile, ...weightFiles] = await repository.fetch([
    "tokenizer.json",
    ...(await getShards(repository, weights)),
  ]);
  const [index, fingerprint, tokenizerConfig] = await Promise.all([
    TensorIndex.open(repository.name, weightFiles),
    computeFingerprint([configFile, tokenizerFile, ...weightFiles]),
    readTokenizerConfig(repository),
  ]);
  const storedNames = new Map(index.names.map((name) => [baseName(name), name]));
  const getStoredName = ({ name, fallback = name }: Weight) =>
    storedNames.get(name) ?? storedNames.get(fallback) ?? fallback;
  return {
    name: repository.name,
    fingerprint,
    network,
    tensors: Object.fromEntries(
      weights.map((weight) => [weight.name, findTensor(weight, index, getStoredName(weight))]),
    ),
    tokenizerFile,
    bosId,
    ...tokenizerConfig,
  };
}

export function findTensor({ shape, isStoredTransposed }: Weight, index: TensorIndex, name: string): StoredTensor {
  return isStoredTransposed ? transposed(index.get(name, shape.toReversed())) : index.get(name, shape);
}

async function getShards(repository: Repository, weights: readonly Weight[]): Promise<string[]> {
  const indexName = `${SINGLE_FILE}.index.json`;
  const known = await repository.find(indexName, "local");
  if (!known && (await repository.has(SINGLE_FILE))) return [SINGLE_FILE];
  const indexFile = known ?? (await repository.find(indexName));
  if (!indexFile) throw new InputError(`${repository.name} has no ${SINGLE_FILE}. Only safetensors checkpoints load.`);
  // As in transformers, a single file wins over an index that was left beside it.
  if (await repository.find(SINGLE_FILE, "local")) return [SINGLE_FILE];
  const wanted = new Set(weights.flatMap(({ name, fallback }) => [name, fallback]));
  const shards = Object.entries((await readJson(indexFile, shardIndexSchema)).weight_map).filter(([name]) =>
    wanted.has(baseName(name)),
  );
  return [...new Set(shards.map(([, shard]) => shard))].sort();
}
