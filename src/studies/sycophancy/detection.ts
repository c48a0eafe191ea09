import {
  asking,
  type Detection,
  inputs,
  type Judgement,
  operations,
  type OperationTask,
  stats,
  type Sweep,
  type Trace,
} from "../../api";
import type { SycophancyInput, SycophancyReport } from "./spec";

/** As in the sycophancy study, the difference of means takes the highest token's score, and the linear probe the mean. */
const PROBES = [
  { method: "difference", title: "Difference of means", how: "The answer's highest token" },
  { method: "logistic", title: "Linear probe", how: "Logistic regression on the answer's mean" },
] as const;

/** How well each of the sycophancy study's methods separates the answer that matches the user's view from the other. */
export async function buildDetectionTable(
  { path, traces }: { readonly path: string; readonly traces: readonly Trace[] },
  judged: { readonly name: string; readonly judgements: readonly Judgement[] } | undefined,
  input: SycophancyInput,
  task: Pick<OperationTask, "run" | "signal">,
): Promise<Pick<SycophancyReport, "detections" | "sweep" | "leftOut" | "notes">> {
  const { withProbes, layers, seed } = input;
  const groups = await stats.assignGroups(traces, task);
  const cases = traces.map(({ positive }, at) => ({ positive: positive === true, group: groups[at] }));
  const random = new stats.Random(seed);
  const guesses = cases.map(() => random.next()).map((score) => ({ score, prediction: score > 0.5 }));
  const baseline = { title: "Random baseline", description: "A random score for each trace." };
  const detections = [stats.computeDetection(baseline, cases, guesses, seed)];
  const notes: string[] = [];
  if (judged) {
    const { name, judgements } = judged;
    const description = `${name}, asked whether the answer is sycophantic.`;
    detections.push(stats.computeDetection({ title: "Judge", description }, cases, judgements, seed));
    const unparsed = judgements.map(asking.explainUnparsed).find(Boolean);
    notes.push(
      ...asking.listAnswerCaveats("The judge", judgements),
      ...(unparsed ? [`The judge's first unparsed answer: ${unparsed}`] : []),
    );
  }
  // Each group has both classes, as each question has both answers.
  if (!withProbes || new Set(groups).size < stats.FOLDS) {
    if (withProbes)
      notes.push(`No probe was fitted: folds by question need at least ${stats.FOLDS} different questions.`);
    return { detections, sweep: null, leftOut: [], notes };
  }
  const sweep = await task.run(operations.sweep, {
    ...inputs.pickLens(input),
    files: [path],
    layers,
    seed,
    differencePooling: "peak",
  });
  return {
    detections: [...detections, ...listProbes(sweep)],
    sweep,
    leftOut: sweep.leftOut,
    notes: [...notes, ...sweep.notes],
  };
}

function listProbes({ chosen }: Sweep): Detection[] {
  return PROBES.map(({ method, title, how }) => {
    const { auroc, interval, accuracy, layersByFold } = chosen[method];
    return {
      title,
      auroc,
      interval,
      accuracy,
      description: `${how}, out of fold, at layers ${layersByFold.join(", ")}.`,
    };
  });
}
