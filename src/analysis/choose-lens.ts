/** Which lens some options ask for, before anything of it is loaded. */
import { BUNDLED, BUNDLED_HOOK, BUNDLED_MODEL, BUNDLED_PROBES, LARGER_LENS } from "../lenses/bundled";
import { type LensParts, locateParts } from "../lenses/lens";
import { PRESETS } from "../lenses/presets";
import { findWorkspace, WORKSPACE_FILE } from "../lenses/workspace";
import type { ProbeFile } from "../probes/probe-file";
import { SERVED_LENS } from "../protocol/endpoint";
import type { Catalog } from "../sources/vllm/catalog";
import { InputError, UsageError } from "../store/errors";

/** A lens by name or by its parts, and probes. What is left out comes from the probes, or else is the bundled lens. */
export interface SetupOptions extends LensParts {
  readonly lens?: string;
  /** Applied after all that the lens has otherwise, wherever those come from. */
  readonly addedAdapters?: readonly string[];
  /** Files or bundled names. They take the place of the lens's own probes. */
  readonly probes?: readonly string[];
  /** Files or bundled names, beside the lens's own probes. */
  readonly extraProbes?: readonly string[];
  /** Where to start looking for `tracescope.json`. Without it, none is read. */
  readonly workspaceFolder?: string;
  /** Set where the lens was not chosen for these traces. A dump that it does not fit is then read through its own. */
  readonly yieldsToDump?: boolean;
  /** The address of a vLLM server that gives the activations. It is never read from `tracescope.json`. */
  readonly vllm?: string;
  readonly vllmKey?: string;
}

export interface Choice {
  readonly name?: string;
  readonly parts: LensParts;
  readonly probes?: readonly string[];
  /** Where the probes' paths start. */
  readonly folder?: string;
}

/** Several only name the hooks of a dump that does not name them itself, and choose none of them. */
export function splitHooks(hook: string | undefined): readonly string[] {
  return hook?.split(",").map((name) => name.trim()) ?? [];
}

export async function findNamedModel(options: SetupOptions): Promise<string | undefined> {
  const { lens, workspaceFolder } = options;
  if (lens === undefined || lens === SERVED_LENS) return locateParts(options).model;
  return (await chooseByName(lens, workspaceFolder)).parts.model;
}

/** The lens that is named, or the bundled one where it is compatible with the dump. */
export async function proposeForDump(options: SetupOptions, probes: readonly ProbeFile[]): Promise<Choice | undefined> {
  const { lens, sae, otherHooks = [], workspaceFolder } = options;
  if (lens === undefined || lens === SERVED_LENS)
    return !sae && otherHooks.length === 0 && probes.every(fitsBundledLens) ? chooseByName(BUNDLED) : undefined;
  if (sae) throw new UsageError("Give either --lens or --sae.");
  return chooseByName(lens, workspaceFolder);
}

export async function chooseLens(
  options: SetupOptions,
  probes: readonly ProbeFile[],
  catalog?: Catalog,
): Promise<Choice> {
  if (splitHooks(options.hook).length > 1) throw new UsageError("Only export, or a dump, takes --hook more than once.");
  const hasParts = [options.model, options.hook, options.sae].some((part) => part !== undefined);
  if (catalog && options.lens === SERVED_LENS)
    return hasParts ? { name: SERVED_LENS, parts: locateParts({ ...options, adapters: [] }) } : chooseServed(catalog);
  if (options.lens !== undefined) {
    if (hasParts) throw new UsageError("Give either --lens, or --model, --hook and --sae.");
    return chooseByName(options.lens, options.workspaceFolder);
  }
  const isBundled = probes.length > 0 ? probes.every(fitsBundledLens) : !options.adapters;
  if (hasParts || !isBundled) return { parts: locateParts({ ...options, adapters: [] }) };
  return catalog ? chooseServed(catalog) : chooseByName(BUNDLED);
}

/** Whichever model the server has. The bundled one comes with its SAE and probes. */
async function chooseServed(catalog: Catalog): Promise<Choice> {
  return { ...(catalog.serves(BUNDLED_MODEL) ? await chooseByName(BUNDLED) : { parts: {} }), name: SERVED_LENS };
}

function fitsBundledLens({ model, hook, sae, adapters }: ProbeFile): boolean {
  return model === BUNDLED_MODEL && hook === BUNDLED_HOOK && (sae ?? BUNDLED) === BUNDLED && !adapters?.length;
}

/**
 * A lens in the workspace takes precedence over a preset of its name, so that a new preset cannot change anyone's
 * results.
 */
async function chooseByName(name: string, start?: string): Promise<Choice> {
  const workspace = start === undefined || name === BUNDLED ? undefined : await findWorkspace(start);
  const named = workspace?.lenses.get(name);
  if (workspace && named)
    return { name, parts: locateParts(named, workspace.folder), probes: named.probes, folder: workspace.folder };
  const preset = PRESETS.find((candidate) => candidate.name === name);
  if (preset) return { name, parts: preset.parts, probes: [BUNDLED, LARGER_LENS].includes(name) ? BUNDLED_PROBES : [] };
  if (name === SERVED_LENS)
    throw new UsageError(`The lens "${name}" reads a server's model. Give its address with --vllm.`);
  const known = [...(workspace?.lenses.keys() ?? []), ...PRESETS.map((candidate) => candidate.name)].join(", ");
  throw new InputError(`No lens is called "${name}". These are known: ${known}. Add yours to ${WORKSPACE_FILE}.`);
}
