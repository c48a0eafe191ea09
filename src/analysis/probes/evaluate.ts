import type { Measured } from "../../probes/controls/controls";
import type { Dataset, TraceSet } from "../../probes/dataset";
import type { Probe } from "../../probes/probe";
import { DEFAULT_SEED } from "../../probes/recipe";
import { checkFields } from "../../probes/report/breakdown";
import type { Report } from "../../protocol/report";
import type { TaskContext } from "../../store/progress";
import type { Analyser } from "../analyser";
import { runJob } from "../jobs/run-job";
import { describeCaveats, describeSetup } from "../wording";
import { measureOpeningRecall } from "./opening";
import { measurer, readDataset, type ScoredReading } from "./read-dataset";

export interface EvaluateOptions {
  /** The fields to break the report down by. By default, those with a few values. */
  readonly by?: readonly string[];
  readonly seed?: number;
  /** Reads some positives again, for the recall behind an innocent opening. */
  readonly triesOpening?: boolean;
}

/**
 * The report on traces that a probe has not seen. Those that it has seen are set apart.
 * @param probe One that is bound to the analyser's lens.
 */
export async function evaluateProbe(
  analyser: Analyser,
  probe: Probe,
  sets: readonly TraceSet[],
  { by, seed = DEFAULT_SEED, triesOpening }: EvaluateOptions = {},
  task: TaskContext = {},
): Promise<Report> {
  const { name, threshold, roles, tokens, training, labels } = probe;
  const unseen = await runJob("datasetForEvaluation", { sets, trainedOn: training?.sketches, labels }, task);
  checkFields(sets, by);
  const scored = await scoreDataset(analyser, probe, unseen, seed, task);
  const dataset = { ...scored, notes: [...describeCaveats(probe), ...scored.notes] };
  const heading = { probe: name, setup: describeSetup(analyser.lens, { ...probe, method: training?.method }), by };
  const report = await runJob(
    "reportOnScores",
    { dataset, probe: { threshold, roles, tokens, training, labels }, heading, seed },
    task,
  );
  if (!triesOpening) return report;
  const tested = scored.entries.map((entry) => ({ ...entry, fit: probe }));
  const rule = { ...probe, width: probe.weights.length, seed };
  return { ...report, opening: await measureOpeningRecall(analyser, tested, rule, task) };
}

function scoreDataset(
  analyser: Analyser,
  probe: Probe,
  dataset: Dataset,
  seed: number,
  task: TaskContext,
): Promise<Dataset<Measured & { score: number }>> {
  const measure = measurer({ ...probe, width: probe.weights.length }, seed);
  const take = (reading: ScoredReading) => {
    const { norm, randomScores } = measure(reading);
    return { norm, randomScores, score: finalScore(reading) };
  };
  // The traces that it was trained on are out already, and need not be looked for again.
  const probes = [{ ...probe, training: undefined }];
  return readDataset(analyser, dataset, { rule: probe, selectProbes: () => probes, take }, task);
}

/** Of the one probe that a trace was read with. */
export function finalScore({ analysis, positions }: ScoredReading): number {
  return analysis.curves[0].points[positions.length - 1].value;
}
