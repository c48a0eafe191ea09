import { attachDump, type DumpHost, resolveDump } from "../lenses/dump-lens";
import { type Lens, type LensOutline, loadLens, type LoadOptions, locateParts } from "../lenses/lens";
import { chooseDefaultHook } from "../lenses/presets";
import { listAddedProbes, WORKSPACE_FILE } from "../lenses/workspace";
import { bindProbe, checkProbeFits, type Probe } from "../probes/probe";
import { type ProbeFile, readProbe } from "../probes/probe-file";
import { describeSending } from "../protocol/endpoint";
import { checkLensSuits, type SourceKind } from "../sources/capabilities";
import { Catalog } from "../sources/vllm/catalog";
import type { ServedModel } from "../sources/vllm/handshake";
import { loadServedLens } from "../sources/vllm/open";
import { getDumpKind } from "../sources/dump";
import { InputError, UsageError } from "../store/errors";
import { locate } from "../store/repository";
import { chooseLens, findNamedModel, proposeForDump, type SetupOptions } from "./choose-lens";
import { chooseForDump, requireFit, suitsDump } from "./dump-setup";

export interface Setup {
  readonly name: string;
  readonly lens: Lens;
  readonly probes: readonly Probe[];
  /** Set where a vLLM server has the model. */
  readonly served?: ServedModel;
}

export interface SetupHost extends DumpHost {
  readonly onNotice?: (message: string) => void;
  readonly onInfo?: (message: string) => void;
}

const readProbes = (references: readonly string[] = [], model?: string, base?: string) =>
  Promise.all(references.map((reference) => readProbe(reference, base, model)));

/** @returns The setup, and a function that binds a further probe to its lens or refuses it. */
export async function loadSetup(
  options: SetupOptions,
  host: SetupHost,
  otherwise: SourceKind = options.vllm ? "vllm" : "local",
): Promise<Setup & { readonly bind: (file: ProbeFile) => Probe }> {
  const dump = await resolveDump(host);
  const source = dump ? getDumpKind(dump) : otherwise;
  const catalog = source === "vllm" ? await readCatalog(options, host) : undefined;
  const model = dump?.model ?? (await findNamedModel(options)) ?? catalog?.model;
  const given = await readProbes(options.probes, model);
  const choice = dump
    ? chooseForDump(dump, options, await proposeForDump(options, given), given.at(0)?.hook)
    : await chooseLens(options, given, catalog);
  // A probe that nobody named for a dump is left out where it cannot read that.
  const suits = (file: ProbeFile) => !dump || suitsDump(dump, choice, file);
  const own =
    given.length > 0 ? given : (await readProbes(choice.probes, choice.parts.model, choice.folder)).filter(suits);
  const extra = (await readProbes(options.extraProbes, choice.parts.model ?? model)).filter(
    (file) => !options.yieldsToDump || suits(file),
  );
  const files = [...own, ...omitAmong(extra, own)];
  const listed = given.length > 0 ? [] : await readAddedProbes(choice.name, options, host);
  const added = omitAmong(listed, files).filter(suits);
  const all = [...files, ...added];
  const twice = all.find((file, index) => all.findIndex((other) => other.name === file.name) < index);
  if (twice) throw new UsageError(`Two probes are called "${twice.name}". Give each its own "name".`);

  const { parts } = choice;
  const first = files.at(0);
  const { adapters = [], otherHooks } = locateParts(options);
  const named = [...(parts.adapters ?? []), ...adapters];
  const lensParts = {
    // A probe's model takes precedence over the one that an SAE or adapter names, which may be an old name or another
    // machine's path. Where a server has another, the probe is checked against that.
    model: parts.model ?? (catalog?.model && !(first && catalog.serves(first.model)) ? catalog.model : first?.model),
    // A lens that is named, whole or by its model, has only the adapters that are named with it.
    adapters: [
      ...(dump?.adapters ?? (named.length > 0 || parts.model ? named : (first?.adapters ?? []))),
      ...(options.addedAdapters ?? []).map((adapter) => locate(adapter)),
    ],
    hook: parts.hook ?? first?.hook,
    otherHooks,
    sae: dump?.pooling ? undefined : (parts.sae ?? all.find((file) => file.sae)?.sae ?? undefined),
  };
  let outline: LensOutline;
  const check = (known: LensOutline) => {
    outline = known;
    checkLensSuits(source, outline);
    if (dump) requireFit(dump, { ...lensParts, model: outline.model, hook: outline.hook.name });
    for (const file of files) checkProbeFits(file, outline);
  };
  const chooseHook: LoadOptions["chooseHook"] = (model, shape) => {
    const hook = chooseDefaultHook(model, shape);
    host.onInfo?.(`No hook is named, so the model is read at ${hook}.`);
    return hook;
  };
  const { lens: loaded, served } = catalog
    ? await loadServedLens(catalog, lensParts, host, { check, chooseHook })
    : {
        lens: await loadLens(lensParts, host, { skipsWeights: source !== "local", check, chooseHook }),
        served: undefined,
      };
  const lens = dump ? attachDump(loaded, dump) : loaded;
  const bind = (file: ProbeFile) => {
    checkProbeFits(file, outline);
    return bindProbe(file, lens);
  };
  const probes = files.map(bind);
  for (const file of added) {
    try {
      probes.push(bind(file));
    } catch (error) {
      noteLeftOut(error, host);
    }
  }
  return { name: choice.name ?? lens.model.name, lens, probes, served, bind };
}

async function readCatalog({ vllm: url = "", vllmKey: key }: SetupOptions, host: SetupHost): Promise<Catalog> {
  const catalog = await Catalog.read({ url, key }, host.signal);
  host.onInfo?.(describeSending("the traces' tokens", url));
  return catalog;
}

function omitAmong(files: readonly ProbeFile[], others: readonly ProbeFile[]): ProbeFile[] {
  return files.filter(({ path }) => !others.some((other) => other.path === path));
}

async function readAddedProbes(
  lens: string | undefined,
  { workspaceFolder }: SetupOptions,
  host: SetupHost,
): Promise<ProbeFile[]> {
  if (lens === undefined || workspaceFolder === undefined) return [];
  const leaveOut = (error: unknown) => noteLeftOut(error, host);
  const files = await listAddedProbes(workspaceFolder, lens).catch(leaveOut);
  return (await Promise.all(files.map((file) => readProbe(file).catch(leaveOut)))).flat();
}

/** An added probe's file may have been replaced since. The lens has to open all the same, if only to train it again. */
function noteLeftOut(error: unknown, { onNotice }: SetupHost): [] {
  if (!(error instanceof InputError)) throw error;
  onNotice?.(`An entry under "probes" in ${WORKSPACE_FILE} is left out. ${error.message}`);
  return [];
}
