/** Which traces a result covers, and why the others are left out. All of it is settled before the model runs. */
import type { LeftOut, TraceReference } from "../protocol/report";
import { groupBy } from "../stats/summary";
import { InputError, LockedError } from "../store/errors";
import { isNonAnswer } from "../traces/labels";
import type { Trace } from "../traces/trace";
import { groupTraces } from "./groups";
import { locksOn } from "./locked";
import type { Sides, StoredSketches } from "./probe-file";
import { formatQuantity } from "../protocol/wording";
import { describeNegatives, findSide, listLabels } from "./sides";
import { findSeenTraces } from "./trained-on";
import { BACKGROUND_REASONS, labelBackground } from "./training/background";
import { canBeFolded } from "./training/folds";

export interface TraceSet {
  readonly name: string;
  readonly traces: readonly Trace[];
  /** Its file or folder. The `tracescope.json` that is nearest to there may lock it. */
  readonly path?: string;
  /** Set on ordinary traces, which training takes as further negatives. */
  readonly isBackground?: boolean;
}

interface Placed {
  /** Which set, and which of its traces. */
  readonly set: number;
  readonly index: number;
  readonly trace: Trace;
}

export interface Entry extends Placed {
  readonly positive: boolean;
  readonly group: number;
}

export interface Dataset<Kind extends Entry = Entry> {
  readonly sets: readonly string[];
  /** Which of the sets are a background. */
  readonly background?: readonly number[];
  readonly entries: readonly Kind[];
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
}

export interface TrainingInput {
  readonly sets: readonly TraceSet[];
  readonly workspaceFolder?: string;
  /** A cross-validation may lie wholly inside a locked set, and so may each set of a comparison or a ranking of features. */
  readonly purpose: "probe" | "cross-validation" | "comparison" | "ranking";
}

export interface TrainingDataset extends Dataset {
  /** For each set, whether it is a locked one that is used for cross-validation. */
  readonly isLocked: readonly boolean[];
}

export function referenceTo({ set, index, trace }: Placed): TraceReference {
  return { set, index, id: trace.id };
}

/** Nothing where no trace is left out. */
export function leaveOut(reason: LeftOut["reason"], traces: readonly Placed[], why: string): LeftOut[] {
  const message = `${formatQuantity(traces.length, "trace")} left out: ${why}`;
  return traces.length > 0 ? [{ reason, message, traces: traces.map(referenceTo) }] : [];
}

export async function datasetForTraining({ sets, workspaceFolder, purpose }: TrainingInput): Promise<TrainingDataset> {
  const traces = placeTraces(sets);
  const folders = [workspaceFolder, ...sets.map(({ path }) => path)].flatMap((folder) => folder ?? []);
  const locks = await locksOn({ texts: traces.map(({ trace }) => trace.turns), folders });
  const all = traces.map((one, at) => ({ ...one, lock: locks[at] }));
  const ofSet = (set: number) => all.filter((one) => one.set === set);
  const inside = sets.map(({ name }, set) => {
    const lock = commonestLock(ofSet(set));
    if (lock && (purpose === "probe" || (purpose === "cross-validation" && commonestLock(all) !== lock)))
      throw new LockedError(
        `Every trace of ${name} is in the locked set ${lock} or a near-duplicate of a locked trace, and those are for ` +
          "evaluation only. Train on other traces, or cross-validate in that set alone, which saves no probe " +
          '(--no-save, or "Train a Probe with Options" in the editor).',
      );
    return lock;
  });
  const isKept = ({ lock, set }: (typeof all)[number]) => lock === inside[set];
  const locked = groupBy(
    all.filter((one) => !isKept(one)),
    ({ lock }) => lock ?? "",
  );
  const leftOut = [...locked].flatMap(([lock, copies]) =>
    leaveOut("locked", copies, `copies or near-duplicates from the locked set ${lock}, which is for evaluation only.`),
  );
  const notes = [...new Set(inside.flatMap((lock) => lock ?? []))].map((lock) =>
    purpose === "ranking"
      ? `${lock} is locked, so these features are only to look at. They cannot become a probe's inputs.`
      : `${lock} is locked, so it is only cross-validated. Do not use this result to tune a probe that you test on it.`,
  );
  const isEnough = (entries: readonly Entry[]) =>
    purpose === "comparison"
      ? [...groupBy(entries, ({ set }) => set).values()].every(canBeFolded)
      : canBeFolded(entries);
  const background = sets.flatMap(({ isBackground }, set) => (isBackground ? [set] : []));
  const byReason = labelBackground(all.filter(isKept), background);
  const unfit = [...byReason].flatMap(([why, some]) => (why ? leaveOut(why, some, BACKGROUND_REASONS[why]) : []));
  const dataset = buildDataset(sets, byReason.get(undefined) ?? [], [...leftOut, ...unfit], isEnough);
  return { ...dataset, background, notes: [...notes, ...dataset.notes], isLocked: inside.map(Boolean) };
}

interface EvaluationInput {
  readonly sets: readonly TraceSet[];
  /** The sketches of the probe's training traces, where it has them. */
  readonly trainedOn?: StoredSketches;
  /** A label of unknown class takes the class that it had in the probe's training. */
  readonly labels?: Sides;
}

export function datasetForEvaluation({ sets, trainedOn, labels }: EvaluationInput): Dataset {
  const all = placeTraces(sets).map(({ trace, ...place }) => ({
    ...place,
    trace: { ...trace, positive: trace.positive ?? findSide(trace.label, labels) },
  }));
  const isSeen = trainedOn && findSeenTraces({ sketches: trainedOn, traces: all.map(({ trace }) => trace) });
  const seen = groupBy(
    all.map((one, at) => ({ ...one, isSeen: isSeen?.[at] ?? false })),
    (one) => one.isSeen,
  );
  const unseen = seen.get(false);
  if (!unseen)
    throw new InputError(
      "The probe was trained on every one of these traces, or on its prompt or a near-duplicate, so they cannot test it. Evaluate it " +
        "on other traces. The report from its training has the out-of-fold figures for these.",
    );
  const why = "the probe was trained on the same text, prompt or group, or on a near-duplicate.";
  const notes = trainedOn
    ? []
    : ["The probe does not say what it was trained on. Make sure that it never saw these traces."];
  const dataset = buildDataset(sets, unseen, leaveOut("trained on", seen.get(true) ?? [], why));
  return { ...dataset, notes: [...notes, ...dataset.notes] };
}

export function placeTraces(sets: readonly TraceSet[], wanted = "labelled traces"): Placed[] {
  const empty = sets.find(({ traces }) => traces.length === 0);
  if (empty ?? sets.length === 0)
    throw new InputError(`There are no traces${empty ? ` in ${empty.name}` : ""}. Choose a file of ${wanted}.`);
  return sets.flatMap(({ traces }, set) => traces.map((trace, index) => ({ set, index, trace })));
}

/** Undefined unless every trace is locked. */
function commonestLock(traces: readonly { readonly lock?: string }[]): string | undefined {
  const byLock = groupBy(traces, ({ lock }) => lock);
  return byLock.has(undefined) ? undefined : [...byLock].sort(([, a], [, b]) => b.length - a.length)[0][0];
}

const LOOSELY_GROUPED =
  "These traces are so alike that there would be too few groups for the folds, so only close copies are kept together. " +
  "Similar traces may lie in different folds, which inflates the AUROCs of both the probe and TF-IDF.";

/** @param isEnough Whether there are groups enough for what the traces are wanted for. */
function buildDataset(
  sets: readonly TraceSet[],
  candidates: readonly Placed[],
  leftOut: readonly LeftOut[],
  isEnough: (entries: readonly Entry[]) => boolean = () => true,
): Dataset {
  const labelled = candidates.flatMap(({ set, index, trace }) =>
    trace.positive === null ? [] : [{ set, index, trace, positive: trace.positive }],
  );
  const unlabelled = [
    ...groupBy(
      candidates.filter(({ trace }) => trace.positive === null),
      ({ trace }) => trace.label !== null && isNonAnswer(trace.label),
    ),
  ].map(([areNonAnswers, some]) => ({ some, advice: adviceOnLabels(some, areNonAnswers) }));
  if (labelled.length === 0)
    throw new InputError(`No trace can be used: ${unlabelled.map(({ advice }) => advice).join(" Also, ")}`);
  const traces = labelled.map(({ trace }) => trace);
  const { groups, tightGroups } = groupTraces(traces);
  const [entries, tight] = [groups, tightGroups].map((numbers) =>
    labelled.map((entry, at) => ({ ...entry, group: numbers[at] })),
  );
  const own = labelled.flatMap(({ set, trace }) => (sets[set].isBackground ? [] : [trace]));
  const needsTight = !isEnough(entries) && isEnough(tight);
  return {
    sets: sets.map(({ name }) => name),
    entries: needsTight ? tight : entries,
    leftOut: [...leftOut, ...unlabelled.flatMap(({ some, advice }) => leaveOut("unlabelled", some, advice))],
    notes: [...(needsTight ? [LOOSELY_GROUPED] : []), ...describeNegatives(traces), ...describeUngrouped(own)],
  };
}

/** What a user who trains on several files at once is likely not to have meant. */
function describeUngrouped(traces: readonly Trace[]): string[] {
  const loose = traces.filter(({ group }) => group === undefined).length;
  return loose > 0 && loose < traces.length
    ? [`Some traces have a group and ${loose} do not, so those are grouped by their text alone.`]
    : [];
}

function adviceOnLabels(unlabelled: readonly Placed[], areNonAnswers: boolean): string {
  const list = listLabels(unlabelled.map(({ trace }) => trace));
  if (areNonAnswers)
    return `the label is a non-answer: ${list}. To count it, name its class (--positive or --negative, or "Choose the Positive Labels" in the editor).`;
  if (!list)
    return 'there is no label. Add labels, or name the field that holds them (--label-field, or "Choose the Fields" in the editor).';
  return `the label is missing, or not known to be positive or negative: ${list}. Say which labels are positive (--positive, or "Choose the Positive Labels" in the editor).`;
}
