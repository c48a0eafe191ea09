/** What a server serves, and which files on the hub or on this machine describe it. */
import path from "node:path";
import * as z from "zod";
import { type Adapter, fingerprintAdapter } from "../../models/adapter";
import { resolveAlias } from "../../models/aliases";
import { UNKNOWN_FOLDER } from "../../protocol/endpoint";
import { InputError } from "../../store/errors";
import { isFolder } from "../../store/files";
import { parseHubName } from "../../store/hub/name";
import type { DownloadHost } from "../../store/hub/repository";
import { openRepository } from "../../store/repository";
import { requireCapability } from "../capabilities";
import { type VllmAccess, VllmClient } from "./client";

const entrySchema = z.object({
  /** What a request calls it. */
  id: z.string(),
  /** What the server loaded: an id on the hub, or a folder of its own. */
  root: z.string(),
  /** Set for a LoRA. */
  parent: z.string().nullish(),
  max_model_len: z.int().min(2).nullish(),
});
type Entry = z.output<typeof entrySchema>;

const SNAPSHOT = /\/models--([^/]+?)--([^/]+)\/snapshots\/([0-9a-f]{40})\/?$/;

export class Catalog {
  private constructor(
    readonly access: VllmAccess,
    private readonly address: string,
    private readonly base: Entry,
    private readonly adapters: readonly Entry[],
  ) {}

  static async read(access: VllmAccess, signal?: AbortSignal): Promise<Catalog> {
    const client = new VllmClient(access);
    const { data } = await client
      .send("/models", { schema: z.object({ data: z.array(entrySchema) }), signal })
      .finally(() => client.dispose());
    // A model is listed once for each of its names.
    const bases = data.filter(({ parent }) => !parent);
    if (new Set(bases.map(({ root }) => root)).size !== 1)
      throw new InputError(
        `${client.address} serves ${bases.length > 0 ? "several models" : "no model"}. Give the address of one vLLM server.`,
      );
    return new Catalog(
      access,
      client.address,
      bases[0],
      data.filter(({ parent }) => parent),
    );
  }

  /** The model's name here. Undefined where it lies in a folder that only the server has. */
  get model(): string | undefined {
    return locateRoot(this.base.root);
  }

  /** The most tokens of a prompt and its reply together. */
  get maxTokens(): number {
    return this.base.max_model_len ?? Infinity;
  }

  /** Whether it is known to serve this model. */
  serves(name: string): boolean {
    return this.model !== undefined && isSameModel(this.model, name);
  }

  /** For a lens that has no model from anywhere else. */
  requireModel(): string {
    if (this.model) return this.model;
    throw new InputError(
      `${this.address} serves ${this.base.root}, ${UNKNOWN_FOLDER}. Name the model with --model: ` +
        "its Hugging Face id, or a folder with its config.json, tokenizer and chat template.",
    );
  }

  /** Refuses a model that is known to be another. @returns A warning, where that cannot be known. */
  checkModel(name: string): string | undefined {
    const { address, base, model } = this;
    if (this.serves(name)) return undefined;
    if (model && parseHubName(model) && parseHubName(name))
      throw new InputError(
        `${address} serves ${base.root}, and the lens is of ${name}. Serve that model, or choose a lens of this one.`,
      );
    return `${address} serves ${base.root}, which is taken to be ${name}. Only its tokenizer, width and number of layers are checked.`;
  }

  /** What a request has to call the model under these adapters, and the adapters as the lens has them. */
  async selectAdapters(names: readonly string[], host: DownloadHost): Promise<{ id: string; adapters: Adapter[] }> {
    if (names.length > 1) requireCapability("vllm", "stacked adapters");
    const name = names.at(0);
    if (name === undefined) return { id: this.base.id, adapters: [] };
    // A name that is no folder here may have been made absolute all the same.
    const entry =
      this.adapters.find(({ root }) => isSameModel(locateRoot(root) ?? root, name)) ??
      this.adapters.find(({ id }) => id === name || (!isFolder(name) && id === path.basename(name)));
    if (!entry) {
      const served = this.adapters.map(({ id }) => id).join(", ") || "none";
      throw new InputError(
        `${this.address} does not serve the adapter ${name}. Its adapters: ${served}. Start it with --enable-lora --lora-modules NAME=PATH.`,
      );
    }
    const place = locateRoot(entry.root);
    const fingerprint = place && (await fingerprintAdapter(openRepository(place, host)));
    return { id: entry.id, adapters: [{ name: place && fingerprint ? place : name, fingerprint, updates: [] }] };
  }
}

function locateRoot(root: string): string | undefined {
  const [, owner, name, commit] = SNAPSHOT.exec(root) ?? [];
  if (path.isAbsolute(root) && isFolder(root)) return root;
  if (commit) return `${owner}/${name}@${commit}`;
  // A relative folder starts where the server was started. A bare word, or one with more parts than an id has, is such a folder.
  const hubName = parseHubName(resolveAlias(root));
  return hubName?.id.includes("/") && !hubName.subfolder ? hubName.id : undefined;
}

/** A server does not say which revision it has, and the hub ignores letter case. */
function isSameModel(first: string, second: string): boolean {
  const canonical = (name: string) => parseHubName(name)?.id.toLowerCase() ?? path.resolve(name);
  return canonical(first) === canonical(second);
}
