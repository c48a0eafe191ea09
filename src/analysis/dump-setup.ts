/** Which lens reads a dump. */
import { describeMisfit, type ResolvedDump } from "../lenses/dump-lens";
import { type LensParts, locateParts } from "../lenses/lens";
import { suitsPooling } from "../probes/probe";
import type { ProbeFile } from "../probes/probe-file";
import { requireCapability } from "../sources/capabilities";
import { getDumpKind } from "../sources/dump";
import { InputError } from "../store/errors";
import { isSameName } from "../store/repository";
import { type Choice, type SetupOptions, splitHooks } from "./choose-lens";

/**
 * What a call says of a dump that does not say it itself. Nothing is taken from a named lens or a probe, as those are
 * then checked against it.
 */
export function assumeFromOptions(options: SetupOptions, hooks: readonly string[]) {
  const { model, adapters = [] } = pickDumpParts(options);
  return {
    ...(model !== undefined && { dumpModel: model }),
    ...(adapters.length > 0 && { dumpAdapters: [...adapters] }),
    ...(hooks.length > 0 && { dumpHooks: [...hooks] }),
  };
}

/** A model that was named for other traces says nothing of a dump. */
function pickDumpParts(options: SetupOptions): LensParts {
  return locateParts(options.yieldsToDump ? { ...options, model: undefined } : options);
}

/**
 * The named lens, if it is of the dump. Otherwise the dump's own model, at the hook that is asked for, or that of the
 * probe or the SAE, or else the dump's first.
 * @param named The lens that the options name, or the bundled one where it may stand in.
 */
export function chooseForDump(
  dump: ResolvedDump,
  options: SetupOptions,
  named: Choice | undefined,
  probeHook: string | undefined,
): Choice {
  const { model = dump.model, adapters, sae, otherHooks = [] } = pickDumpParts(options);
  const hooks = splitHooks(options.hook);
  requireFit(dump, { model, adapters: dump.adapters, otherHooks: [...hooks, ...otherHooks] });
  if (sae) requireCapability(getDumpKind(dump), "each token");

  const hook = hooks.length === 1 ? hooks[0] : probeHook;
  if (named) {
    const parts = { ...named.parts, adapters: [...(named.parts.adapters ?? []), ...(adapters ?? [])] };
    const misfit = describeMisfit(dump, parts) ?? describeOtherHook(dump, named, hook);
    if (!misfit) return named;
    if (options.lens !== undefined && !options.yieldsToDump) throw new InputError(misfit);
  }
  if (adapters) requireFit(dump, { adapters });
  const own = hook ?? (sae ? undefined : dump.hooks[0].name);
  // Probes that are added to the lens are kept under its name.
  const name = [dump.model.split(/[\\/]/).at(-1), own && dump.resolveHook(own).name].filter(Boolean).join(" at ");
  return { name, parts: { model: dump.model, hook: own, sae } };
}

export function suitsDump(dump: ResolvedDump, { parts }: Choice, probe: ProbeFile): boolean {
  return (
    isSameName(probe.model, dump.model) &&
    suitsPooling(dump.pooling, probe) &&
    !describeOtherHook(dump, { parts }, probe.hook)
  );
}

export function requireFit(dump: ResolvedDump, parts: LensParts): void {
  const misfit = describeMisfit(dump, parts);
  if (misfit) throw new InputError(misfit);
}

function describeOtherHook({ resolveHook }: ResolvedDump, { name = "", parts }: Choice, hook: string | undefined) {
  if (!hook || !parts.hook || resolveHook(hook).name === resolveHook(parts.hook).name) return undefined;
  return `The lens "${name}" reads ${parts.hook}, not ${hook}.`;
}
