/** Features that were chosen by looking at some traces have learnt from them, as a probe's weights do. */
import { type Dataset, leaveOut, type TraceSet } from "../../probes/dataset";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { computeTextHash, type Turn } from "../../traces/trace";
import { runJob } from "../jobs/run-job";

export interface ChosenOn {
  /** Those whose labels the features were ranked by. */
  readonly sets: readonly TraceSet[];
  /** Single traces whose features were looked at. */
  readonly traces: readonly (readonly Turn[])[];
}

export const UNTESTABLE =
  "The features were chosen on these same traces, so no figure from them would be held out. Check the probe on other " +
  'traces, or train with the "selective" features, which are chosen inside the folds.';

/** The texts that the features were chosen on. Throws if any of them is locked. */
export async function textsBehind(
  { sets, traces }: ChosenOn,
  folders: { readonly workspaceFolder?: string; readonly trainedSets: readonly TraceSet[] },
  task: TaskContext,
): Promise<(readonly Turn[])[]> {
  const { workspaceFolder, trainedSets } = folders;
  const texts = [...traces];
  for (const set of sets) {
    const { entries } = await runJob("datasetForTraining", { sets: [set], workspaceFolder, purpose: "ranking" }, task);
    for (const { trace } of entries) texts.push(trace.turns);
  }
  const paths = [workspaceFolder, ...[...sets, ...trainedSets].map(({ path }) => path)].flatMap((path) => path ?? []);
  const lock = (await runJob("locksOn", { texts, folders: paths }, task)).find(Boolean);
  if (!lock) return texts;
  throw new InputError(
    `The features were chosen on the locked set ${lock}, which is for evaluation only: a probe on them would be tuned ` +
      "on it. Choose the features on other traces.",
  );
}

/** Undefined where every trace was used in the choice, so that none can test the probe. */
export async function withoutTexts(
  dataset: Dataset,
  seen: readonly (readonly Turn[])[],
  task: TaskContext,
): Promise<Dataset | undefined> {
  const sketches = await runJob("trainingSketches", seen, task);
  const texts = dataset.entries.map(({ trace }) => trace.turns);
  // A text without words has no sketch, and is known by its hash.
  const hashes = new Set(seen.map(computeTextHash));
  const isCopy = await runJob("wereTrainedOn", { sketches, texts }, task);
  const isSeen = texts.map((turns, at) => isCopy[at] || hashes.has(computeTextHash(turns)));
  const entries = dataset.entries.filter((_, at) => !isSeen[at]);
  const left = dataset.entries.filter((_, at) => isSeen[at]);
  const why = "the features were chosen on the same text or prompt, or on a near-duplicate, so it cannot test them.";
  return entries.length > 0
    ? { ...dataset, entries, leftOut: [...dataset.leftOut, ...leaveOut("trained on", left, why)] }
    : undefined;
}
