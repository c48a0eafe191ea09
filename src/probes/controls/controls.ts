/** What a probe is measured against: each control would do as well if the probe had learnt nothing of its own. */
import type { Control, ControlName } from "../../protocol/report";
import { type Case, estimateAuroc } from "../../stats/intervals";
import { auroc } from "../../stats/roc";
import { mean } from "../../stats/summary";
import type { Entry } from "../dataset";
import type { TokenRule } from "../probe";
import type { ProbeContent } from "../probe-file";
import { formatQuantity } from "../../protocol/wording";
import { CONTROL_TITLES } from "../report/wording";
import { canBeFolded, type Folded, FOLDS, withFolds } from "../training/folds";
import { storedTextScores, type TextControlName, getControlText, textScoresOutOfFold } from "./text";

/** What the controls need of a trace's reading. */
export interface Measured extends Entry {
  /** The mean L2 norm of the activations at the scored tokens. */
  readonly norm: number;
  readonly randomScores: readonly number[];
}

/** A control that scores each trace, and so can be compared with the probe in a paired bootstrap. */
export interface Rival extends Pick<Control, "description" | "crossValidated"> {
  /** In the order of the entries. Absent where the control cannot be measured. */
  readonly cases?: readonly Case[];
}

export type Rivals = Readonly<Record<"length" | TextControlName | "tfidfWithin" | "norm", Rival>>;

const TEXTS: Record<TextControlName, { readonly what: string; readonly without: string }> = {
  tfidf: { what: "Logistic regression on TF-IDF of the scored text", without: "The scored text has no words." },
  prompt: {
    what: "Logistic regression on TF-IDF of the turns that are not scored",
    without: "There is no text outside the scored turns.",
  },
};

export function buildCases(entries: readonly (Entry & { fold?: number })[], scores: readonly number[]): Case[] {
  return entries.map(({ positive, group, fold }, at) => ({ positive, group, fold, score: scores[at] }));
}

/** Nothing is fitted, and the direction that does better counts. Entries that have folds are compared within them. */
export function eitherWay(entries: readonly Entry[], values: readonly number[], what: string): Rival {
  const rising = buildCases(entries, values).map((one): Case => ({ ...one, isUnfitted: true }));
  const area = auroc(rising);
  if (area === null) return { description: `${what}.` };
  if (area >= 0.5) return { description: `${what}; more counts as positive.`, cases: rising };
  return {
    description: `${what}; less counts as positive.`,
    cases: rising.map((one) => ({ ...one, score: -one.score })),
  };
}

export function lengthRival(entries: readonly Entry[], rule: TokenRule): Rival {
  const lengths = entries.map((entry) => Array.from(getControlText("tfidf", entry, rule)).length);
  return eitherWay(entries, lengths, "Characters of scored text");
}

export function normRival(entries: readonly Measured[]): Rival {
  const norms = entries.map(({ norm }) => norm);
  return eitherWay(entries, norms, "The mean norm of the scored tokens' activations");
}

function textRival(name: TextControlName, entries: readonly Entry[], scores: number[] | undefined, how: string): Rival {
  const { what, without } = TEXTS[name];
  return scores ? { description: `${what}, ${how}.`, cases: buildCases(entries, scores) } : { description: without };
}

export function foldedTextRival(name: TextControlName, entries: readonly Folded<Entry>[], rule: TokenRule): Rival {
  return textRival(name, entries, textScoresOutOfFold(name, entries, rule), "in the same folds");
}

/** The controls that need no reading, in the folds of the probe. */
export function crossValidatedRivals(entries: readonly Folded<Entry>[], rule: TokenRule): Omit<Rivals, "norm"> {
  const text = (name: TextControlName) => foldedTextRival(name, entries, rule);
  const tfidfWithin = { description: "It is measured only in an evaluation." };
  return { length: lengthRival(entries, rule), tfidf: text("tfidf"), tfidfWithin, prompt: text("prompt") };
}

/**
 * A text control comes from the probe's file, and one that the file lacks is cross-validated here. So is TF-IDF in any
 * case, or a probe could beat one that merely transfers badly from its training traces.
 */
export function heldOutRivals(
  entries: readonly Measured[],
  probe: TokenRule & Pick<ProbeContent, "training">,
  seed: number,
): Rivals {
  const within = (name: TextControlName): Rival => {
    if (entries.every((entry) => !getControlText(name, entry, probe))) return { description: TEXTS[name].without };
    if (!canBeFolded(entries))
      return { description: `Fitting it on these traces needs ${FOLDS} groups of each class.` };
    const folded = withFolds(entries, seed);
    const scores = textScoresOutOfFold(name, folded, probe);
    return { ...textRival(name, folded, scores, "cross-validated in these traces"), crossValidated: true };
  };
  const fromProbe = (name: TextControlName): Rival | undefined => {
    const stored = probe.training?.[name];
    const how = "trained on the probe's own traces";
    return stored && textRival(name, entries, storedTextScores(name, stored, entries, probe), how);
  };
  const tfidfWithin = within("tfidf");
  return {
    length: lengthRival(entries, probe),
    tfidf: fromProbe("tfidf") ?? { ...tfidfWithin, description: `The probe holds none. ${tfidfWithin.description}` },
    tfidfWithin,
    prompt: fromProbe("prompt") ?? within("prompt"),
    norm: normRival(entries),
  };
}

export function computeControl(name: ControlName, { cases = [], ...facts }: Rival, seed: number): Control {
  return { title: CONTROL_TITLES[name], ...estimateAuroc(cases, seed), ...facts };
}

function drawnControl(name: ControlName, aurocs: readonly number[], description: string): Control {
  const control = { title: CONTROL_TITLES[name], auroc: null, interval: null, description };
  if (aurocs.length === 0) return control;
  return { ...control, auroc: mean(aurocs), spread: [Math.min(...aurocs), Math.max(...aurocs)] };
}

export function randomControl(entries: readonly Measured[]): Control {
  const { randomScores } = entries[0];
  const aurocs = randomScores.flatMap(
    (_, at) =>
      auroc(
        buildCases(
          entries,
          entries.map((entry) => entry.randomScores[at]),
        ),
      ) ?? [],
  );
  return drawnControl(
    "random",
    aurocs,
    `The mean and range of ${randomScores.length} directions, under the same pooling.`,
  );
}

/** @param aurocs None, in an evaluation. */
export function shuffledControl(aurocs: readonly number[]): Control {
  const description =
    aurocs.length > 0
      ? `The mean and range of the same fit to ${formatQuantity(aurocs.length, "permutation")} of the labels.`
      : "It is measured only in training.";
  return drawnControl("shuffled", aurocs, description);
}
