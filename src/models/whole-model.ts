/** What a model needs to generate text, beyond what it needs to give activations. */
import * as z from "zod";
import { readJson } from "../store/json";
import type { Repository } from "../store/repository";
import { loadWeights, type ModelWeights } from "./checkpoint";
import { openCheckpoint } from "./model";
import { getHeadMatrix } from "./network";

const stopIdsSchema = z.union([z.int(), z.array(z.int())]).nullish();
const stopsSchema = z
  .object({ eos_token_id: stopIdsSchema, text_config: z.object({ eos_token_id: stopIdsSchema }).optional() })
  .transform((config) => [config.eos_token_id ?? config.text_config?.eos_token_id ?? []].flat());

/** Every block and the head. Downloads the shards that a lens, which ends at its hook, does without. */
export async function loadAllWeights(repository: Repository): Promise<ModelWeights> {
  const checkpoint = await openCheckpoint(repository);
  const { network } = checkpoint;
  const head = network.head && { ...network.head, unembedding: getHeadMatrix(network.head) };
  return loadWeights(checkpoint, { ...network, head });
}

/** The tokens that end a reply. */
export async function readStopIds(repository: Repository): Promise<number[]> {
  const file = (await repository.find("generation_config.json")) ?? (await repository.find("config.json"));
  return file ? readJson(file, stopsSchema) : [];
}
