import type { TraceSet } from "../../probes/dataset";
import type { Probe } from "../../probes/probe";
import { computeSuccession, type Succession } from "../../probes/report/succession";
import type { Report, ScoredTrace } from "../../protocol/report";
import type { TaskContext } from "../../store/progress";
import type { Analyser } from "../analyser";
import { runJob } from "../jobs/run-job";

interface SuccessionInput {
  /** Bound to the analyser's lens. */
  readonly old: Probe;
  /** Of the new probe's training. */
  readonly report: Pick<Report, "probe" | "scores">;
  /** The first of the report's sets: those on which the two may be compared. */
  readonly sets: readonly TraceSet[];
  readonly seed: number;
}

/** The new probe's out-of-fold scores beside the old probe's, leaving out what the old one was trained on. */
export async function compareWithOldProbe(
  analyser: Analyser,
  { old, report, sets, seed }: SuccessionInput,
  task: TaskContext,
): Promise<Succession> {
  const all = report.scores.flatMap((own) =>
    own.set < sets.length ? { ...sets[own.set].traces[own.index], own } : [],
  );
  const isSeen =
    old.training && (await runJob("findSeenTraces", { sketches: old.training.sketches, traces: all }, task));
  const unseen = all.filter((_, at) => !isSeen?.[at]);
  const [newer, older]: ScoredTrace[][] = [[], []];
  const probes = [{ ...old, training: undefined }];
  for await (const outcome of analyser.analyseAll(unseen, { ...task, takesPooled: true }, () => probes)) {
    const score = "analysis" in outcome ? outcome.analysis.curves[0].score : null;
    if (score === null) continue;
    newer.push(outcome.trace.own);
    older.push({ ...outcome.trace.own, score, margin: score - old.threshold });
  }
  return computeSuccession({ probe: report.probe, scores: newer }, { probe: old.name, scores: older }, seed);
}
