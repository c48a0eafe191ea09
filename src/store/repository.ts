import { existsSync, readdirSync, realpathSync } from "node:fs";
import path from "node:path";
import { digestFile } from "./digest";
import { InputError } from "./errors";
import { isFolder } from "./files";
import { parseHubName } from "./hub/name";
import { type DownloadHost, HubRepository, type Reach } from "./hub/repository";
import { resolveUserPath } from "./paths";

/** The files of a model, an adapter or an SAE, in a folder or on the Hugging Face Hub. */
export interface Repository {
  /** The id, or the folder's absolute path. */
  readonly name: string;
  /** The names in a folder. The hub is never listed. */
  readonly listing?: readonly string[];
  has(file: string, reach?: Reach): Promise<boolean>;
  /** The path of a small file, such as a config, if the repository has it. */
  find(file: string, reach?: Reach): Promise<string | undefined>;
  /** The paths of files that must exist. Those that are missing come as one announced download. */
  fetch(files: readonly string[]): Promise<string[]>;
  /** A file's SHA-256, if the repository has it. A large file is not downloaded for this. */
  digest(file: string): Promise<string | undefined>;
}

/** Makes a local name absolute, and leaves an id as it is. A folder or file wins over an id of the same spelling. */
export function locate(idOrPath: string, base?: string): string {
  const local = resolveUserPath(idOrPath, base);
  return existsSync(local) || !parseHubName(idOrPath) ? local : idOrPath.replace(/\/$/, "");
}

/** The hub ignores letter case, and a folder may be reached through a link. */
export function isSameName(first: string, second: string): boolean {
  const canonical = (name: string) =>
    path.isAbsolute(name) && existsSync(name) ? realpathSync(name) : name.toLowerCase();
  return canonical(first) === canonical(second);
}

/** @param name A name from {@link locate}. An id may go on with a revision, and with a folder inside the repository. */
export function openRepository(name: string, host: DownloadHost): Repository {
  const hub = parseHubName(name);
  return hub ? new HubRepository(hub, host) : openFolder(name);
}

/** The name of the folder above, unless this is the top of a repository on the hub. */
export function getParent(name: string): string | undefined {
  const hub = parseHubName(name);
  if (!hub) return path.dirname(name);
  return hub.subfolder ? path.posix.dirname(name) : undefined;
}

function openFolder(folder: string): Repository {
  if (!isFolder(folder))
    throw new InputError(
      `${folder} is neither a folder nor a Hugging Face id (owner/name, or owner/name@revision). ` +
        "If a probe names it, say where it is with --model, --adapter or --sae.",
    );
  const find = (file: string) => [path.join(folder, file)].find((found) => existsSync(found) && !isFolder(found));
  return {
    name: folder,
    listing: readdirSync(folder),
    has: (file) => Promise.resolve(find(file) !== undefined),
    find: (file) => Promise.resolve(find(file)),
    digest: async (file) => {
      const found = find(file);
      return found && (await digestFile(found));
    },
    fetch: (files) => {
      const missing = files.find((file) => !find(file));
      if (missing) return Promise.reject(new InputError(`${folder} has no ${missing}.`));
      return Promise.resolve(files.map((file) => path.join(folder, file)));
    },
  };
}
