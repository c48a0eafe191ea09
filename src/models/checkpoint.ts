/** A model's weights: which shards hold them, their fingerprint, and where each tensor lies. */
import { realpathSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { computeFingerprint, joinDigests } from "../store/digest";
import { InputError } from "../store/errors";
import { readJson } from "../store/json";
import type { Repository } from "../store/repository";
import { type StoredTensor, transposed } from "../store/tensors/tensor";
import { TensorIndex } from "../store/tensors/tensor-index";
import { cutAt, type Hook } from "./hook";
import { type ModelConfig, TOKENIZER_FILE } from "./model";
import { baseName, type Network, type Weight, listWeights } from "./network";

export interface ModelWeights {
  /** The part that runs. */
  readonly network: Network;
  /** By the names that the network uses. */
  readonly tensors: Readonly<Record<string, StoredTensor>>;
  /** Of the config, the tokenizer and the shards that hold that part. */
  readonly fingerprint: string;
  /** The same for all parts of one checkpoint. */
  readonly origin: string;
}

const SINGLE_FILE = "model.safetensors";
const shardIndexSchema = z.object({ weight_map: z.record(z.string(), z.string()) });

/** Of a network that we cannot describe: the tensors that lie after its blocks, or beside its language model. */
const OUTSIDE_BLOCKS = /^(lm_head|norm|mtp|visual|(vision|audio)_\w+|multi_modal_projector)\./;
const BLOCK_NUMBER = /(?:^|\.)(?:layers|blocks|h)\.(\d+)\./;

/** @param network The part of the checkpoint's network that will run. Shards that hold none of it are not downloaded. */
export async function loadWeights({ repository, configFile }: ModelConfig, network: Network): Promise<ModelWeights> {
  const weights = listWeights(network);
  const shards = await listShards(repository, isAmong(weights));
  if (!shards) throw new InputError(`${repository.name} has no ${SINGLE_FILE}. Only safetensors checkpoints load.`);
  const [tokenizerFile, ...weightFiles] = await repository.fetch([TOKENIZER_FILE, ...shards]);
  const [index, fingerprint, configDigest] = await Promise.all([
    TensorIndex.open(repository.name, weightFiles),
    computeFingerprint([configFile, tokenizerFile, ...weightFiles]),
    computeFingerprint([configFile]),
  ]);
  const storedNames = new Map(index.names.map((name) => [baseName(name), name]));
  const getStoredName = ({ name, fallback = name }: Weight) =>
    storedNames.get(name) ?? storedNames.get(fallback) ?? fallback;
  return {
    origin: path.join(realpathSync.native(path.dirname(configFile)), configDigest),
    fingerprint,
    network,
    tensors: Object.fromEntries(
      weights.map((weight) => [weight.name, findTensor(weight, index, getStoredName(weight))]),
    ),
  };
}

/** The fingerprint of the part that runs before some hooks. It downloads no shard, as the hub lists their hashes. */
export async function fingerprintModel(
  { repository, network }: ModelConfig,
  hooks: readonly Hook[],
): Promise<string | undefined> {
  const blocks = Math.max(...hooks.map((hook) => hook.blocks));
  const isBefore = (name: string) => !OUTSIDE_BLOCKS.test(name) && Number(BLOCK_NUMBER.exec(name)?.[1] ?? -1) < blocks;
  const shards = await listShards(repository, network ? isAmong(listWeights(cutAt(network, hooks))) : isBefore);
  return shards && fingerprintFiles(repository, ["config.json", TOKENIZER_FILE, ...shards]);
}

/** Undefined where one of them is missing. */
export async function fingerprintFiles(repository: Repository, files: readonly string[]): Promise<string | undefined> {
  const digests: string[] = [];
  for (const file of files) {
    const digest = await repository.digest(file);
    if (!digest) return undefined;
    digests.push(digest);
  }
  return joinDigests(digests);
}

function isAmong(weights: readonly Weight[]): (name: string) => boolean {
  const wanted = new Set(weights.flatMap(({ name, fallback }) => [name, fallback]));
  return (name) => wanted.has(name);
}

export function findTensor({ shape, isStoredTransposed }: Weight, index: TensorIndex, name: string): StoredTensor {
  return isStoredTransposed ? transposed(index.get(name, shape.toReversed())) : index.get(name, shape);
}

async function listShards(repository: Repository, isWanted: (name: string) => boolean): Promise<string[] | undefined> {
  const indexName = `${SINGLE_FILE}.index.json`;
  const known = await repository.find(indexName, "local");
  if (!known && (await repository.has(SINGLE_FILE))) return [SINGLE_FILE];
  const indexFile = known ?? (await repository.find(indexName));
  if (!indexFile) return undefined;
  // As in transformers, a single file wins over an index that was left beside it.
  if (await repository.find(SINGLE_FILE, "local")) return [SINGLE_FILE];
  const shards = Object.entries((await readJson(indexFile, shardIndexSchema)).weight_map).filter(([name]) =>
    isWanted(baseName(name)),
  );
  return [...new Set(shards.map(([, shard]) => shard))].sort();
}
