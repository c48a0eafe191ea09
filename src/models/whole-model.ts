import * as z from "zod";
import { readJson } from "../store/json";
import type { Repository } from "../store/repository";
import { loadModel, type Model, openCheckpoint } from "./checkpoint";
import { getHeadMatrix } from "./network";

/** A model with every block and its head. */
export interface WholeModel extends Model {
  /** The tokens that end a reply. */
  readonly stopIds: readonly number[];
}

const stopIdsSchema = z.union([z.int(), z.array(z.int())]).nullish();
const stopsSchema = z
  .object({ eos_token_id: stopIdsSchema, text_config: z.object({ eos_token_id: stopIdsSchema }).optional() })
  .transform((config) => [config.eos_token_id ?? config.text_config?.eos_token_id ?? []].flat());

/** Downloads the shards that a lens, which ends at its hook, does without. */
export async function loadWholeModel(repository: Repository): Promise<WholeModel> {
  const checkpoint = await openCheckpoint(repository);
  const { network, configFile } = checkpoint;
  const stopIds = await readJson((await repository.find("generation_config.json")) ?? configFile, stopsSchema);
  const head = network.head && { ...network.head, unembedding: getHeadMatrix(network.head) };
  return { ...(await loadModel(checkpoint, { ...network, head })), stopIds };
}
