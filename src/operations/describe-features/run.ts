import path from "node:path";
import type * as z from "zod";
import type { Analyser } from "../../analysis/analyser";
import { addBrokenRowsNote } from "../../analysis/broken-rows";
import { describeFeatures as describe, planDescribing } from "../../analysis/descriptions/describe";
import { GeneratedDescriptions } from "../../analysis/descriptions/generated";
import { checkFeature, indexFeatures, requireSae } from "../../analysis/features/index-features";
import type { TraceSet } from "../../probes/dataset";
import { formatQuantity } from "../../protocol/wording";
import type { Task } from "../../session/task";
import { range } from "../../stats/summary";
import { InputError } from "../../store/errors";
import { defineOperation } from "../operation";
import { rankByLabel } from "../rank-features/rank";
import { describeRequests, withAsker, withoutLockedCopies } from "../shared/describing";
import { type DescribeResult, spec } from "./spec";
import { view } from "./view";

export const describeFeatures = defineOperation(spec, view, async (session, input, task): Promise<DescribeResult> => {
  const { dryRun: isDryRun = false, force } = input;
  const workspaceFolder = session.requireWorkspaceFolder();
  const [whole] = await session.openSets([input.file], input, task);
  if (whole.traces.length === 0) throw new InputError(`There are no traces in ${whole.name}.`);
  const analyser = await session.openLens(session.resolveLens(input), task);
  const store = await GeneratedDescriptions.open(workspaceFolder, requireSae(analyser.lens));
  const set = await withoutLockedCopies(whole, session, task);
  const copies = whole.traces.length - set.traces.length;

  return withAsker(session, input, task, async (asker) => {
    const { features, notes } = await chooseFeatures(analyser, set, { ...input, workspaceFolder }, task);
    const job = { features, set, store, asker, force };
    const plan = await planDescribing(analyser, job, task);
    const asking = { model: asker.model.name, requests: plan.requests };
    if (!isDryRun && plan.due.length > 0)
      task.onInfo(`Describing ${formatQuantity(plan.due.length, "feature")} takes ${describeRequests(asking)}.`);
    const done = await describe(isDryRun ? { ...plan, due: [] } : plan, job, task);
    const result = {
      ...{ ...asking, isDryRun, sets: [set.name], output: path.basename(store.file), due: plan.due.length },
      features: features.flatMap((index) => {
        const entry = done.described.get(index) ?? plan.recalled.get(index);
        if (!entry) return [];
        const { description, source, score = null } = entry;
        return { index, description, source, score, isNew: done.described.has(index) };
      }),
      silent: plan.silent,
      failed: done.failed,
      notes: [
        ...notes,
        ...(copies > 0
          ? [`${formatQuantity(copies, "trace")} left out: copies or near-duplicates from a locked set.`]
          : []),
        ...(set.lockedSet
          ? [`${set.lockedSet} is locked, so no selection of features will use these descriptions.`]
          : []),
        ...done.notes,
      ],
    };
    return addBrokenRowsNote(result, [whole]);
  });
});

async function chooseFeatures(
  analyser: Analyser,
  set: TraceSet,
  { features, top, workspaceFolder, file }: z.output<typeof spec.input> & { readonly workspaceFolder: string },
  task: Task,
): Promise<{ features: number[]; notes: string[] }> {
  const { features: width } = requireSae(analyser.lens).network;
  if (features === "all") return { features: range(width), notes: [] };
  if (features !== "ranked") {
    for (const feature of features) checkFeature(analyser.lens, feature);
    return { features: [...new Set(features)], notes: [] };
  }
  const count = top || Infinity;
  if ([true, false].every((side) => set.traces.some(({ positive }) => positive === side))) {
    const ranking = await rankByLabel(analyser, { set: { ...set, path: file }, count, workspaceFolder }, task);
    if (ranking.features.length > 0) return { features: ranking.features.map(({ index }) => index), notes: [] };
  }
  const index = await indexFeatures(analyser, set.traces, task);
  const totals = new Float64Array(width);
  for (const number of range(index.length)) {
    const peaks = index.at(number)?.scored;
    peaks?.features.forEach((feature, at) => (totals[feature] += peaks.activations[at]));
  }
  const strongest = range(width)
    .filter((feature) => totals[feature] > 0)
    .sort((a, b) => totals[b] - totals[a]);
  const note = "The labels give no ranking, so these are the features with the highest mean peak.";
  return { features: strongest.slice(0, count), notes: [note] };
}
