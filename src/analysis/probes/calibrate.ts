import { getDumpPooling } from "../../lenses/dump-lens";
import { checkBackgroundSize } from "../../probes/calibration/background";
import {
  type CalibrationFigures,
  computeCalibration,
  computeFlagRate,
  type FlagRate,
} from "../../probes/calibration/calibration";
import type { Dataset, TraceSet } from "../../probes/dataset";
import { hashAdapters, type Probe } from "../../probes/probe";
import type { Calibration } from "../../probes/probe-file";
import { formatPercent } from "../../protocol/wording";
import { stampSource } from "../../sources/source";
import { computeQuantiles } from "../../stats/percentiles";
import { sorted } from "../../stats/summary";
import type { TaskContext } from "../../store/progress";
import type { Analyser } from "../analyser";
import { runJob } from "../jobs/run-job";
import { describeCaveats } from "../wording";
import { finalScore } from "./evaluate";
import { readDataset, type ScoredReading } from "./read-dataset";

export interface CalibrationReport extends CalibrationFigures, Omit<Dataset, "entries"> {
  /** The rate that was asked for. */
  readonly fpr: number;
  /** The probe's earlier threshold, on the same traces. */
  readonly before: FlagRate & { readonly threshold: number };
}

/** @param probe One that is bound to the analyser's lens. Nothing is written. */
export async function calibrateProbe(
  analyser: Analyser,
  probe: Probe,
  sets: readonly TraceSet[],
  { fpr, workspaceFolder }: { readonly fpr: number; readonly workspaceFolder?: string },
  task: TaskContext = {},
): Promise<{ report: CalibrationReport; calibration: Calibration }> {
  const { training, labels, threshold } = probe;
  const unseen = await runJob(
    "datasetForCalibration",
    { sets, probe: { training, labels }, fpr, workspaceFolder },
    task,
  );
  // The traces that it was trained on are out already, and need not be looked for again.
  const probes = [{ ...probe, training: undefined }];
  const take = (reading: ScoredReading) => ({ score: finalScore(reading), tokens: reading.positions.length });
  const scored = await readDataset(analyser, unseen, { rule: probe, selectProbes: () => probes, take }, task);
  checkBackgroundSize(scored, fpr);

  const { entries, ...dataset } = scored;
  const figures = computeCalibration(entries, fpr);
  const { rate, interval, traces } = figures;
  return {
    report: {
      ...figures,
      // Pooled activations do not say how long a trace was.
      ...(getDumpPooling(analyser.lens) && { byLength: [] }),
      fpr,
      before: { threshold, ...computeFlagRate(entries, threshold) },
      ...dataset,
      notes: [...describeCaveats(probe), ...dataset.notes, ...describeDoubts(figures, fpr)],
    },
    calibration: {
      dataset: dataset.sets.join(", "),
      traces,
      fpr,
      rate,
      interval: [...interval],
      adapters: hashAdapters(analyser.lens),
      ...stampSource(analyser.source),
      quantiles: computeQuantiles(sorted(entries.map(({ score }) => score))),
    },
  };
}

function describeDoubts({ rate, traces, byLength }: CalibrationFigures, fpr: number): string[] {
  const excess = byLength.filter(({ interval: [low] }) => low > fpr);
  const hasTies = rate < fpr - 1.5 / traces;
  return [
    ...excess.map(
      ({ tokens, rate: own }) =>
        `Of the traces with ${tokens} scored tokens, ${formatPercent(own)} are flagged. Traffic with more of those will exceed the rate.`,
    ),
    ...(hasTies ? ["Many traces have the same score at the threshold, so the rate is below the one asked for."] : []),
  ];
}
