import { type Dataset, leaveOut, type TraceSet } from "../../probes/dataset";
import { ERROR_RATE } from "../../probes/explain/separation";
import { FEWEST_FIRING_GROUPS } from "../../probes/training/selection";
import type { Ranking } from "../../protocol/features";
import { formatQuantity, formatCount, formatFigure } from "../../protocol/wording";
import { hasBothClasses } from "../../stats/roc";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import type { Analyser } from "../../analysis/analyser";
import { runJob } from "../../analysis/jobs/run-job";
import { describeByTokens, indexFeatures, requireSae } from "../../analysis/features/index-features";

interface RankOptions {
  readonly set: TraceSet;
  readonly count: number;
  readonly workspaceFolder?: string;
}

/** Above this, length alone does so well that few traces of one length differ in their label. */
const LENGTH_SEPARATES = 0.8;

/**
 * Takes the traces that a cross-validation would: a locked set may be looked at whole, but locked traces in other sets
 * are left out.
 */
export async function rankByLabel(analyser: Analyser, input: RankOptions, task: TaskContext = {}): Promise<Ranking> {
  const { set, count, workspaceFolder } = input;
  const { features: width } = requireSae(analyser.lens).network;
  const dataset = await runJob("datasetForTraining", { sets: [set], workspaceFolder, purpose: "ranking" }, task);
  const { entries, leftOut } = await readPeaks(analyser, set, dataset, task);

  const traces = entries.map(({ peaks, positive, group }) => ({ peaks, positive, group }));
  const found = await runJob("rankBySeparation", { traces, width, count }, task);
  const lengthNote =
    `Length alone separates the labels with AUROC ${formatFigure(found.lengthAuroc)}. Only traces of similar length ` +
    "are compared, and few of those differ in their label, so a real difference may be missed.";
  return {
    sets: dataset.sets,
    traces: entries.length,
    positives: entries.filter(({ positive }) => positive).length,
    groups: new Set(entries.map(({ group }) => group)).size,
    isLocked: dataset.isLocked[0],
    ...found,
    verdict: verdictOn(found),
    notes: [...dataset.notes, ...((found.lengthAuroc ?? 0) > LENGTH_SEPARATES ? [lengthNote] : [])],
    leftOut,
  };
}

/** A dataset's traces, each with the peaks of its scored tokens. Throws unless both classes are among them. */
export async function readPeaks(analyser: Analyser, set: TraceSet, dataset: Dataset, task: TaskContext) {
  checkClasses(dataset);
  const index = await indexFeatures(analyser, set.traces, task);
  describeByTokens(analyser.lens, index, set.name);
  const all = dataset.entries.map((entry) => ({ ...entry, peaks: index.at(entry.index)?.scored }));
  const entries = all.flatMap(({ peaks, ...entry }) => (peaks?.tokens ? { ...entry, peaks } : []));
  const unread = all.filter(({ peaks }) => !peaks);
  const unscored = all.filter(({ peaks }) => peaks?.tokens === 0);
  const leftOut = [
    ...dataset.leftOut,
    ...leaveOut(
      "unreadable",
      unread,
      [...new Set(unread.flatMap((one) => index.failures.get(one.index) ?? []))].join(" "),
    ),
    ...leaveOut("unscored", unscored, "there is no token in a role that is scored."),
  ];
  checkClasses({ entries, leftOut });
  return { entries, leftOut };
}

function checkClasses({ entries, leftOut }: Pick<Dataset, "entries" | "leftOut">): void {
  if (hasBothClasses(entries)) return;
  const reason =
    "Ranking by label takes positive and negative traces. Add the others, or check which labels are positive.";
  throw new InputError([reason, ...leftOut.map(({ message }) => message)].join(" "));
}

function verdictOn({ tried, holding, features }: Pick<Ranking, "tried" | "holding" | "features">): string {
  if (tried === 0) return `No feature fires in ${FEWEST_FIRING_GROUPS} groups of traces, so none was tried.`;
  if (features.length === 0)
    return "No traces of similar length differ in their label, so a feature's effect cannot be separated from that of length.";
  const found = `${holding === 0 ? "None" : formatCount(holding)} of ${formatQuantity(tried, "feature")}`;
  return `${found} ${holding > 1 ? "separate" : "separates"} the labels at equal length, with p ≤ ${ERROR_RATE} after the correction for multiple comparisons.`;
}
