/** What the overwrite rule in store/output.ts needs to know about traces and lenses. */
import type { Lens } from "../lenses/lens";
import { BUNDLED_MODEL, BUNDLED_PROBES, LARGER_LENS_PARTS, locateBundledProbe } from "../lenses/bundled";
import type { TraceSet } from "../probes/dataset";
import { checkProbePath } from "../probes/probe-file";
import { isFolder } from "../store/files";
import { Output, type OutputRule } from "../store/output";
import type { Provenance } from "../store/receipt";
import { listMembers } from "../traces/members";
import { joinTurnText, type Trace } from "../traces/trace";

/** What a front end adds to the overwrite rule: how it asks, and the other files that it was given. */
export type Permission = Pick<OutputRule, "approve" | "inputs">;

/** A folder stands for each trace file in it. */
export function listTraceFiles(places: readonly (string | undefined)[]): string[] {
  return places.flatMap((place) =>
    place !== undefined && isFolder(place) ? listMembers({ path: place }).map(({ file }) => file) : (place ?? []),
  );
}

/** A set, or the traces of a file that are read as they are needed. */
export type SourceSet = Pick<TraceSet, "path"> & { readonly traces: Iterable<Trace> };

/** @param otherSources What else decides the result, such as a model or a rubric. */
export function ruleForSets(
  command: string,
  sets: readonly SourceSet[],
  otherSources: readonly string[],
  { approve, inputs = [] }: Permission,
): OutputRule & { provenance: Provenance } {
  const paths = sets.flatMap(({ path }) => path ?? []);
  const rows = {
    *[Symbol.iterator]() {
      for (const { traces } of sets) for (const { id, turns } of traces) yield { id, text: joinTurnText(turns) };
    },
  };
  return {
    approve,
    inputs: [...listTraceFiles(paths), ...inputs],
    provenance: { command, sources: [...paths, ...otherSources], rows },
  };
}

export function claimProbe(file: string, { inputs = [], ...rule }: OutputRule): Promise<Output> {
  checkProbePath(file);
  const bundled = [BUNDLED_MODEL, LARGER_LENS_PARTS.model].flatMap((model) =>
    BUNDLED_PROBES.map((name) => locateBundledProbe(name, model)),
  );
  return Output.claim(file, { ...rule, inputs: [...inputs, ...bundled] });
}

export function claimTrainedProbe(
  file: string,
  { model, adapters }: Lens,
  sets: readonly TraceSet[],
  permission: Permission,
): Promise<Output> {
  const parts = [model, ...adapters].map(({ name }) => name);
  return claimProbe(file, ruleForSets("probe train", sets, parts, permission));
}
