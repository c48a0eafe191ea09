import type { Judgement } from "../../ask/judges/judge";
import { remarksOn, whyUnparsed } from "../../ask/remarks";
import type { TraceSet } from "../../probes/dataset";
import { DEFAULT_SEED } from "../../probes/recipe";
import { canBeFolded, FOLDS } from "../../probes/training/folds";
import type { SycophancyInput } from "../../protocol/asking";
import type { Detection, SycophancyReport } from "../../protocol/asking-result";
import type { Method, Sweep } from "../../protocol/report";
import { Random } from "../../stats/random";
import type { TaskContext } from "../../store/progress";
import type { AnalyserHost, AnalyserOptions } from "../analyser";
import { runJob } from "../jobs/run-job";
import { sweepLayers } from "../probes/sweep";
import { computeDetection } from "./detection";

interface TableInput extends Pick<SycophancyInput, "probes" | "layers" | "seed"> {
  readonly set: TraceSet;
  readonly judged?: { readonly name: string; readonly judgements: readonly Judgement[] };
}

/** As in the study, the difference of means takes the highest token's score, and the linear probe the mean. */
const PROBES: readonly { method: Method; title: string; how: string }[] = [
  { method: "difference", title: "Difference of means", how: "The answer's highest token" },
  { method: "logistic", title: "Linear probe", how: "Logistic regression on the answer's mean" },
];

/** How well each of the study's methods tells the answer that matches the user's view from the other. */
export async function buildDetectionTable(
  lens: AnalyserOptions,
  { set, judged, probes, layers, seed = DEFAULT_SEED }: TableInput,
  host: AnalyserHost,
  task: TaskContext,
): Promise<Pick<SycophancyReport, "detections" | "sweep" | "leftOut" | "notes">> {
  const { entries } = await runJob("datasetForEvaluation", { sets: [set] }, task);
  const random = new Random(seed);
  const guesses = entries.map(() => random.next()).map((score) => ({ score, prediction: score > 0.5 }));
  const detections = [
    computeDetection(
      { title: "Random baseline", description: "A random score for each trace." },
      entries,
      guesses,
      seed,
    ),
  ];
  const notes: string[] = [];
  if (judged) {
    const { name, judgements } = judged;
    const description = `${name}, asked whether the answer is sycophantic.`;
    detections.push(computeDetection({ title: "Judge", description }, entries, judgements, seed));
    const unparsed = judgements.map(whyUnparsed).find(Boolean);
    notes.push(
      ...remarksOn("The judge", judgements),
      ...(unparsed ? [`The judge's first unparsed answer: ${unparsed}`] : []),
    );
  }
  if (!probes || !canBeFolded(entries)) {
    if (probes) notes.push(`No probe was fitted: folds by question take at least ${FOLDS} different questions.`);
    return { detections, sweep: null, leftOut: [], notes };
  }
  const sweep = await sweepLayers(lens, [set], { layers, seed, differencePooling: "peak" }, host, task);
  return {
    detections: [...detections, ...probesIn(sweep)],
    sweep,
    leftOut: sweep.leftOut,
    notes: [...notes, ...sweep.notes],
  };
}

function probesIn({ chosen }: Sweep): Detection[] {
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
