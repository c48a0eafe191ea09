/** The first two steps of an audit, which need no model. */
import { withFindings } from "../../audit/findings";
import { cleanTerms, DEFAULT_TERMS } from "../../audit/terms";
import { findWorkspace } from "../../lenses/workspace";
import type { TraceSet } from "../../probes/dataset";
import { describeNegatives } from "../../probes/sides";
import type { Audit, LensFigures } from "../../audit/result";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { runJob } from "../../analysis/jobs/run-job";

const UNREAD: LensFigures = {
  activationCorrelation: null,
  magnitude: null,
  topOverlap: null,
  auroc: null,
  interval: null,
  fit: null,
  trainedOn: null,
  test: null,
  withoutTerms: null,
};

/** Those that are given, or else those of `tracescope.json`, or else the default ones. */
export async function resolveTerms(given: readonly string[] | undefined, workspaceFolder?: string): Promise<string[]> {
  const workspace = given || workspaceFolder === undefined ? undefined : await findWorkspace(workspaceFolder);
  return cleanTerms(given ?? workspace?.terms ?? DEFAULT_TERMS);
}

/** @param sets The reference first. */
export async function beginAudit(
  sets: readonly TraceSet[],
  terms: readonly string[],
  task: TaskContext,
): Promise<Audit> {
  const empty = sets.find(({ traces }) => traces.length === 0);
  if (empty) throw new InputError(`There are no traces in ${empty.name}. Leave it out of the audit.`);
  const figures = await runJob("measureTexts", { sets, terms }, task);
  return withFindings({
    datasets: figures.map((text) => ({ ...text, ...UNREAD, separation: null, isRead: false })),
    sets: sets.map(({ name }) => name),
    terms,
    overlaps: null,
    setup: null,
    probe: null,
    leftOut: [],
    notes: sets.flatMap(({ name, traces }) => describeNegatives(traces).map((note) => `${name}: ${note}`)),
  });
}

export async function addTextConfounds(audit: Audit, sets: readonly TraceSet[], task: TaskContext): Promise<Audit> {
  const { separations, overlaps } = await runJob("findTextConfounds", { sets, terms: audit.terms }, task);
  const datasets = audit.datasets.map((dataset, set) => ({ ...dataset, separation: separations[set] }));
  return withFindings({ ...audit, datasets, overlaps });
}
