import path from "node:path";
import { computeFingerprint } from "../store/digest";
import { InputError } from "../store/errors";
import { isFolder } from "../store/files";
import { withRevision } from "../store/hub/name";
import type { DownloadHost, Reach } from "../store/hub/repository";
import { readJson } from "../store/json";
import { openRepository, getParent, type Repository } from "../store/repository";
import { TensorIndex } from "../store/tensors/tensor-index";
import { findNeuronpediaId } from "./descriptions/neuronpedia-ids";
import { type FeatureNote, readFeatureNotes } from "./descriptions/notes";
import { dictionaryLearning } from "./families/dictionary-learning";
import type { FileFamily, FolderFamily } from "./families/family";
import { gemmaScope } from "./families/gemma-scope";
import { gemmaScope2 } from "./families/gemma-scope-2";
import { goodfire } from "./families/goodfire";
import { llamaScope, llamaScopeR1 } from "./families/llama-scope";
import { openAi } from "./families/openai";
import { qwenScope } from "./families/qwen-scope";
import { saeLens } from "./families/saelens";
import { sparsify } from "./families/sparsify";
import type { Sae, SaeNetwork, SaeOrigin } from "./sae";

const FOLDER_FAMILIES = [saeLens, gemmaScope2, gemmaScope, sparsify, dictionaryLearning, llamaScope, llamaScopeR1];
const FILE_FAMILIES = [openAi, goodfire, qwenScope];
const TORCH_FILE = /\.pth?$/;

/** An SAE whose config has been read. Its weights may not have been downloaded yet. */
export interface SaeSource extends SaeOrigin {
  readonly load: () => Promise<{ sae: Sae; featureNotes: FeatureNote[] }>;
}

interface Found {
  readonly family: Pick<FolderFamily, "open">;
  readonly repository: Repository;
  readonly file: string;
}

/** @param name A folder, a file, or `owner/repo/path` to either. */
export async function openSae(name: string, host: DownloadHost): Promise<SaeSource> {
  const { family, repository, file } = await findSae(name, host);
  const configFiles: string[] = [];
  const { read, leftovers, ...origin } = await family.open({
    repository,
    file,
    path: publishedPath(repository, file),
    async config(configName, schema) {
      const found = await repository.find(configName);
      if (!found) throw new InputError(`${repository.name} has no ${configName}.`);
      configFiles.push(found);
      return readJson(found, schema);
    },
    parent: () => [getParent(repository.name)].flatMap((parent) => (parent ? openRepository(parent, host) : [])).at(0),
  });

  async function load() {
    const files = await repository.fetch([file]);
    const index = await TensorIndex.open(name, files);
    const network = read(index);
    index.refuseUnused(leftovers);
    checkK(network, name);
    const fingerprint = await computeFingerprint([...configFiles, ...files]);
    const sae = {
      ...origin,
      name,
      network,
      fingerprint,
      neuronpediaId: await findNeuronpediaId(repository.name, file),
    };
    return { sae, featureNotes: TORCH_FILE.test(file) ? [] : await readFeatureNotes(repository, network.features) };
  }
  return { ...origin, load };
}

/** What is on this machine is tried first, so that a cached SAE is found with no request. */
async function findSae(name: string, host: DownloadHost): Promise<Found> {
  const base = path.basename(name);
  const parentName = getParent(name);
  const isFile = path.isAbsolute(name) ? !isFolder(name) : /\.(safetensors|npz|json)$/.test(base);
  const parent = parentName && (isFile || TORCH_FILE.test(base)) ? openRepository(parentName, host) : undefined;
  // One of a folder's files may be named in the folder's place. And on the hub, a folder's name may end in `.pt`.
  const folder = isFile ? parent : openRepository(name, host);
  for (const reach of ["local", "anywhere"] as const) {
    const found =
      (parent && base !== dictionaryLearning.weights && (await findFile(parent, [base], reach))) ||
      (folder && (await findInFolder(folder, reach)));
    if (found) return found;
  }
  const families = [...FOLDER_FAMILIES, ...FILE_FAMILIES].map((family) => family.name).join(", ");
  const hint = "Name the folder or file of one SAE, such as owner/repo/layer_12.";
  throw new InputError(`No SAE of a known family is at ${name}. ${hint} The families are: ${families}.`);
}

async function findInFolder(repository: Repository, reach: Reach): Promise<Found | undefined> {
  for (const family of FOLDER_FAMILIES) {
    const { weights, config } = family;
    if ((await repository.has(weights, reach)) && (!config || (await repository.has(config, reach))))
      return { family, repository, file: weights };
  }
  const base = path.basename(withRevision(repository.name, undefined));
  const listed = repository.listing?.filter((file) => TORCH_FILE.test(file));
  return findFile(repository, listed?.length === 1 ? listed : [`${base}.pth`, `${base}.pt`], reach);
}

async function findFile(
  repository: Repository,
  candidates: readonly string[],
  reach: Reach,
): Promise<Found | undefined> {
  for (const file of candidates) {
    if (!TORCH_FILE.test(file) || !(await repository.has(file, reach))) continue;
    const byPath = FILE_FAMILIES.find((family) => family.path.test(publishedPath(repository, file)));
    const family = byPath ?? (await familyByTensors(repository, file));
    if (family) return { family, repository, file };
  }
  return undefined;
}

/** What the families read a model, a hook or a convention from. A revision would break their patterns. */
function publishedPath(repository: Repository, file: string): string {
  return `${withRevision(repository.name, undefined)}/${file}`.replaceAll("\\", "/");
}

async function familyByTensors(repository: Repository, file: string): Promise<FileFamily | undefined> {
  const local = await repository.find(file, "local");
  const index = local ? await TensorIndex.open(local, [local]) : undefined;
  return FILE_FAMILIES.find(({ tensor }) => index?.has(tensor));
}

function checkK({ activation, features }: SaeNetwork, name: string): void {
  if (!("k" in activation)) return;
  const { k, kind } = activation;
  if (!Number.isInteger(k) || k < 1 || k > features || (kind === "groupmax" && features % k > 0)) {
    throw new InputError(`${name}: a "k" of ${k} does not go with its ${features} features.`);
  }
}
