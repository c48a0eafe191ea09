/** A lens may read a dump only if it has the dump's model, adapters and hook. */
import { fingerprintModel } from "../models/checkpoint";
import { type Hook, resolveHook } from "../models/hook";
import { openModelConfig } from "../models/model";
import { formatQuantity } from "../protocol/wording";
import { InputError, TraceError, UsageError } from "../store/errors";
import type { DownloadHost } from "../store/hub/repository";
import { isSameName, openRepository } from "../store/repository";
import { getDump } from "../traces/dumps/dump";
import type { Dump } from "../traces/dumps/metadata";
import type { Trace } from "../traces/trace";
import type { Lens, LensParts } from "./lens";

export interface DumpHost extends DownloadHost {
  /** The first trace of each file that is to be read. Where those are of a dump, the lens reads from there. */
  readonly firstTraces?: readonly Pick<Trace, "turns">[];
}

/** A dump whose hooks have been found in its model. */
export interface ResolvedDump extends Omit<Dump, "hooks"> {
  readonly hooks: readonly Hook[];
  readonly resolveHook: (name: string) => Hook;
  /** That of the model as it is now, up to a hook. */
  readonly fingerprintAt: (hook: Hook) => Promise<string | undefined>;
}

export interface DumpLens extends Lens {
  readonly dump: ResolvedDump;
  /** Which of a file's hooks are the lens's. Refuses a file that is unlike the one that the lens was opened for. */
  readonly findColumns: (dump: Dump) => Promise<number[]>;
}

export function isDumpLens(lens: Lens): lens is DumpLens {
  return "dump" in lens;
}

export function getDumpPooling(lens: Lens): Dump["pooling"] {
  return isDumpLens(lens) ? lens.dump.pooling : undefined;
}

/** Undefined where the traces are of no dump. It reads the model's config, and nothing larger. */
export async function resolveDump({ firstTraces = [], ...host }: DumpHost): Promise<ResolvedDump | undefined> {
  const dumps = firstTraces.flatMap((trace) => getDump(trace) ?? []);
  const dump = dumps.at(0);
  if (!dump) return undefined;
  if (dumps.length < firstTraces.length)
    throw new UsageError("A dump cannot be read together with other trace files. Export those too, or use only texts.");
  const difference = dumps.map((other) => describeDifference(dump, other)).find(Boolean);
  if (difference) throw new UsageError(`The dumps cannot be read together: one is ${difference}.`);
  const config = await openModelConfig(openRepository(dump.model, { ...host, skipsWeights: true }));
  const resolve = (name: string) => resolveHook(name, config, dump.model);
  const [first, ...others] = dumps.map((one) => resolveDumpHooks(one, resolve));
  const hooks = first.filter((hook) => others.every((some) => some.some(({ name }) => name === hook.name)));
  if (hooks.length === 0) throw new UsageError("The dumps cannot be read together: they have no hook in common.");
  const fingerprints = new Map<string, Promise<string | undefined>>();
  function fingerprintAt(hook: Hook) {
    const fingerprint = fingerprints.get(hook.name) ?? fingerprintModel(config, [hook]);
    fingerprints.set(hook.name, fingerprint);
    return fingerprint;
  }
  return { ...dump, hooks, resolveHook: resolve, fingerprintAt };
}

function resolveDumpHooks({ model, hooks: names, widths }: Dump, resolve: (name: string) => Hook): Hook[] {
  if (names?.length !== widths.length) {
    const named = names ? `but ${names.length} ${names.length === 1 ? "is" : "are"} named` : "and does not name any";
    throw new UsageError(
      `The dump holds ${formatQuantity(widths.length, "hook")}, ${named}. Name each in turn with --hook, or as "hooks" in its ` +
        "metadata. Layer L of vLLM's extract_hidden_states is blocks.L.hook_resid_pre.",
    );
  }
  const hooks = names.map(resolve);
  hooks.forEach(({ name, width }, index) => {
    if (hooks.findIndex((other) => other.name === name) < index)
      throw new UsageError(`Two of the dump's hooks are the same hook, ${name}. Check their names.`);
    if (width !== widths[index])
      throw new InputError(
        `The dump's activations have width ${widths[index]}, but those of ${model} at ${name} have ${width}. ` +
          "Name the model and the hook that wrote it.",
      );
  });
  return hooks;
}

type Origin = Pick<Dump, "model" | "adapters">;

function describeOrigin({ model, adapters }: Origin): string {
  return adapters.length > 0 ? `${model} with ${adapters.join(" and ")}` : model;
}

function isSameOrigin(first: Origin, second: Origin): boolean {
  const [names, others] = [first, second].map(({ model, adapters }) => [model, ...adapters]);
  return names.length === others.length && names.every((name, index) => isSameName(name, others[index]));
}

/** A phrase that follows "is" in a message. */
function describeDifference(first: Omit<Dump, "hooks">, other: Dump): string | undefined {
  if (!isSameOrigin(first, other)) return `of ${describeOrigin(other)}, and the first of ${describeOrigin(first)}`;
  if (other.precision !== first.precision) return `in ${other.precision}, and the first in ${first.precision}`;
  const describePooling = ({ pooling }: Pick<Dump, "pooling">) => (pooling ? `pooled by ${pooling}` : "not pooled");
  if (other.pooling !== first.pooling) return `${describePooling(other)}, and the first ${describePooling(first)}`;
  return undefined;
}

/** Why a lens with these parts cannot read a dump. Undefined where it can. */
export function describeMisfit(dump: ResolvedDump, { model = dump.model, adapters = [], ...parts }: LensParts) {
  if (!isSameOrigin(dump, { model, adapters }))
    return `The dump is of ${describeOrigin(dump)}, not ${describeOrigin({ model, adapters })}. Leave the lens out, or name that one.`;
  const held = dump.hooks.map(({ name }) => name);
  const missing = [parts.hook ?? [], parts.otherHooks ?? []]
    .flat()
    .find((name) => !held.includes(dump.resolveHook(name).name));
  return missing && `The dump does not hold ${missing}, but only ${held.join(", ")}. Use a lens or probe of that.`;
}

export function attachDump(lens: Lens, dump: ResolvedDump): DumpLens {
  const wanted = [lens.hook, ...lens.otherHooks];
  async function findColumns(other: Dump): Promise<number[]> {
    const difference = describeDifference(dump, other);
    if (difference) throw new TraceError(`Its file is ${difference}.`);
    const held = (other.hooks?.length === other.widths.length ? other.hooks : []).map(dump.resolveHook);
    await checkVersions(dump, lens, other, held.at(0));
    return wanted.map(({ name, width }) => {
      const column = held.findIndex((hook, index) => hook.name === name && other.widths[index] === width);
      if (column < 0) throw new TraceError(`Its file holds other hooks or widths than the dump's first does.`);
      return column;
    });
  }
  return { ...lens, dump, findColumns };
}

/** A model's fingerprint covers its shards up to a hook, so it is compared at the hook for which it was taken. */
async function checkVersions(dump: ResolvedDump, { model, adapters }: Lens, file: Dump, takenAt?: Hook): Promise<void> {
  const stored = [file.fingerprint, ...(file.adapterFingerprints ?? [])];
  const current = [
    { ...model, fingerprint: file.fingerprint && takenAt && (await dump.fingerprintAt(takenAt)) },
    ...adapters,
  ];
  const changed = current.find(({ fingerprint }, at) => fingerprint && stored[at] && fingerprint !== stored[at]);
  if (changed) throw new InputError(`The dump is of another version of ${changed.name}. Export it again.`);
}
