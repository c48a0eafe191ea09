/** The parts of a probe's test in an audit that need no model. */
import type { Entry } from "../probes/dataset";
import { assignGroups } from "../probes/groups";
import type { StoredSketches } from "../probes/probe-file";
import { DEFAULT_SEED } from "../probes/recipe";
import { findSeenTraces } from "../probes/trained-on";
import type { Removal } from "./result";
import { type Case, contrastAurocs, estimateAuroc } from "../stats/intervals";
import type { Trace } from "../traces/trace";

interface TestInput {
  readonly traces: readonly Trace[];
  readonly set: number;
  /** Of the traces to leave out, which a probe was trained on. */
  readonly sketches?: StoredSketches;
}

/** The labelled traces of one set, in their groups. `trainedOn` counts those that the sketches left out. */
export function entriesToTest({ traces, set, sketches }: TestInput): { entries: Entry[]; trainedOn: number | null } {
  const isSeen = sketches && findSeenTraces({ sketches, traces });
  const kept = traces.flatMap((trace, index) =>
    trace.positive === null || isSeen?.[index] ? [] : [{ set, index, trace, positive: trace.positive }],
  );
  const groups = assignGroups(kept.map(({ trace }) => trace));
  const entries = kept.map((entry, at) => ({ ...entry, group: groups[at] }));
  return { entries, trainedOn: isSeen?.filter(Boolean).length ?? null };
}

/** Null where there are too few groups for an interval. */
export function effectOfRemoval(
  before: readonly (Case & { readonly scoreAfter: number })[],
): Omit<Removal, "changedTraces"> | null {
  const after = before.map((one) => ({ ...one, score: one.scoreAfter }));
  const contrast = contrastAurocs(after, before, DEFAULT_SEED);
  if (!contrast) return null;
  return { ...estimateAuroc(after, DEFAULT_SEED), change: contrast.difference, changeInterval: contrast.interval };
}
