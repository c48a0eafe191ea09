/** Probes as sources of disputes. A score counts only where the probe never saw the trace. */
import type { TraceSet } from "../../probes/dataset";
import type { Probe } from "../../probes/probe";
import { formatQuantity } from "../../protocol/wording";
import type { Detector, Prediction } from "../../review/detector";
import { referToTrace } from "../../review/references";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import type { Analyser } from "../analyser";
import { runJob } from "../jobs/run-job";
import { crossValidate } from "../probes/train";
import { describeCaveats } from "../wording";

interface ProbeInput {
  readonly set: TraceSet;
  readonly probes: readonly Probe[];
  readonly outOfFold?: boolean;
  readonly workspaceFolder?: string;
}

export async function probeDetectors(analyser: Analyser, input: ProbeInput, task: TaskContext): Promise<Detector[]> {
  const { set, probes, outOfFold } = input;
  if (set.traces.every(({ positive }) => positive === null) && set.traces.some(({ label }) => label !== null))
    throw new InputError(`A probe answers positive or negative. Say first which labels of ${set.name} are positive.`);
  const detectors: Detector[] = [];
  for (const probe of probes) detectors.push(await buildProbeDetector(analyser, probe, set, task));
  return outOfFold ? [...detectors, await outOfFoldDetector(analyser, input, task)] : detectors;
}

async function buildProbeDetector(
  analyser: Analyser,
  probe: Probe,
  { traces }: TraceSet,
  task: TaskContext,
): Promise<Detector> {
  const texts = traces.map(({ turns }) => turns);
  const { training } = probe;
  const isSeen = training && (await runJob("wereTrainedOn", { sketches: training.sketches, texts }, task));
  const unseen = traces.filter((_, at) => !isSeen?.[at]);
  const predictions: Prediction[] = [];
  for await (const outcome of analyser.analyseAll(unseen, task, () => [{ ...probe, training: undefined }])) {
    const { score = null, isFlagged = false } = "analysis" in outcome ? outcome.analysis.curves[0] : {};
    if (score !== null) predictions.push({ ...referToTrace(outcome.trace), positive: isFlagged, score });
  }
  const [seen, unscored] = [traces.length - unseen.length, unseen.length - predictions.length];
  const notes = [
    ...describeCaveats(probe),
    !training && "It does not say what it was trained on. Make sure that it never saw these traces.",
    seen > 0 &&
      `It was trained on ${formatQuantity(seen, "trace")} here, or on near-duplicates, so it is not used on those.`,
    unscored > 0 && `It could not score ${formatQuantity(unscored, "trace")}.`,
  ];
  return { name: probe.name, kind: "probe", predictions, note: notes.filter(Boolean).join(" ") || undefined };
}

/** Nothing is saved, so a locked set allows it. Each score is given minus its own fit's threshold. */
async function outOfFoldDetector(
  analyser: Analyser,
  { set, workspaceFolder }: ProbeInput,
  task: TaskContext,
): Promise<Detector> {
  const name = "out-of-fold probe";
  const { scores, leftOut } = await crossValidate(analyser, [set], { name, workspaceFolder, by: [] }, task);
  const predictions = scores.map(({ index, margin, fold }) => {
    return { ...referToTrace(set.traces[index]), positive: margin > 0, score: margin, fold };
  });
  return { name, kind: "probe", predictions, note: leftOut.map(({ message }) => message).join(" ") || undefined };
}
