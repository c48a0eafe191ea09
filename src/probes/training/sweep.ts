import type { Method, Sweep, SweepChoice } from "../../protocol/report";
import { estimateAuroc } from "../../stats/intervals";
import type { Matrix } from "../../stats/matrix";
import { mean, range } from "../../stats/summary";
import type { TaskContext } from "../../store/progress";
import { buildCases, computeControl, crossValidatedRivals } from "../controls/controls";
import type { Dataset, Entry } from "../dataset";
import type { Pooling } from "../probe-file";
import type { FullRecipe } from "../recipe";
import { countGroups, notesOnGroups } from "../report/report";
import { ADVICE_ON_SPLIT_PAIRS, computeContrast, showsSplitPairs, describeVerdict } from "../report/verdict";
import { getCandidates } from "./fit";
import { checkFolds, checkTrainable, type Folded, FOLDS, withFolds } from "./folds";
import { stepper, TRIALS, tryCandidates } from "./trials";

/** A trace with its input at each of several places. */
export interface Viewed extends Entry {
  readonly inputs: readonly Matrix[];
}

export interface SweepInput {
  readonly dataset: Dataset<Viewed>;
  /** One for each input. */
  readonly layers: readonly { readonly layer: number; readonly hook: string }[];
  readonly recipe: FullRecipe;
  /** Where the difference of means has a pooling of its own. Its inputs then follow the others. */
  readonly differencePooling?: Pooling;
  readonly setup: string;
}

/** A trace's score from a fit at the layer that the other folds chose, and that minus the fit's threshold. */
export interface Swept extends Entry {
  readonly swept: { readonly score: number; readonly margin: number };
}

/** One recipe on each of some inputs, with the choice among them made inside the folds. */
function nestLayers(
  entries: readonly Folded<Viewed>[],
  inputs: readonly number[],
  recipe: FullRecipe,
  step: () => void,
) {
  const views = inputs.map((input) => entries.map((entry) => ({ ...entry, input: entry.inputs[input] })));
  const perLayer = getCandidates(recipe).length;
  const getLayer = (candidate: number) => Math.floor(candidate / perLayer);
  return { nested: tryCandidates(views, recipe, step), all: range(perLayer * inputs.length), getLayer };
}

/** Which of the inputs to train on, and the scores that {@link sweepRecipe} gives `chosen` its figure by. */
export function chooseInput(
  { dataset, recipe }: Pick<SweepInput, "dataset" | "recipe">,
  task: TaskContext,
): { input: number; entries: Swept[] } {
  checkTrainable(dataset);
  const entries = withFolds(dataset.entries, recipe.seed);
  checkFolds(entries);
  const inputs = range(entries[0].inputs.length);
  const step = stepper(task, "Fitting each layer", TRIALS * inputs.length);
  const { nested, all, getLayer } = nestLayers(entries, inputs, recipe, step);
  return {
    input: getLayer(nested.choose(all).candidate),
    entries: nested.heldOut(all).map(({ score, threshold }, at) => {
      const { set, index, trace, positive, group } = entries[at];
      return { set, index, trace, positive, group, swept: { score, margin: score - threshold } };
    }),
  };
}

export function sweepRecipe(input: SweepInput, task: TaskContext): Omit<Sweep, "lens"> {
  const { dataset, layers, recipe, differencePooling, setup } = input;
  checkTrainable(dataset);
  const { seed } = recipe;
  const entries = withFolds(dataset.entries, seed);
  const notes = [...notesOnGroups(entries), ...dataset.notes, ...checkFolds(entries)];
  const rivals = crossValidatedRivals(entries, recipe);
  const tfidf = computeControl("tfidf", rivals.tfidf, seed);
  const hasSplitPairs = showsSplitPairs(tfidf);
  const step = stepper(task, "Fitting each layer", 2 * TRIALS * layers.length);

  function sweepWith(method: Method) {
    const own = method === "difference" ? differencePooling : undefined;
    const first = own ? layers.length : 0;
    const inputs = layers.map((_, at) => first + at);
    const ownRecipe = { ...recipe, method, pooling: own ?? recipe.pooling };
    const { nested, all, getLayer } = nestLayers(entries, inputs, ownRecipe, step);
    const buildCandidateCases = (candidates: readonly number[]) =>
      buildCases(
        entries,
        nested.heldOut(candidates).map(({ score }) => score),
      );
    const cases = buildCandidateCases(all);
    const estimate = estimateAuroc(cases, seed);
    const contrast = computeContrast(cases, rivals, seed);
    if (estimate.auroc === null) throw new Error("Folds that have been checked have an AUROC.");
    const chosen: SweepChoice = {
      ...estimate,
      ...layers[getLayer(nested.choose(all).candidate)],
      layersByFold: range(FOLDS).map((fold) => layers[getLayer(nested.choose(all, fold).candidate)].layer),
      accuracy: mean(
        nested.heldOut(all).map(({ score, threshold }, at) => Number(score > threshold === entries[at].positive)),
      ),
      verdict: describeVerdict(estimate.auroc, contrast, { hasSplitPairs }),
    };
    const byLayer = layers.map((_, layer) =>
      estimateAuroc(buildCandidateCases(all.filter((one) => getLayer(one) === layer)), seed),
    );
    return { chosen, byLayer };
  }

  const [logistic, difference] = [sweepWith("logistic"), sweepWith("difference")];
  return {
    setup,
    sets: dataset.sets,
    traces: entries.length,
    positives: entries.filter(({ positive }) => positive).length,
    groups: countGroups(entries),
    layers: layers.map((layer, at) => ({
      ...layer,
      logistic: logistic.byLayer[at],
      difference: difference.byLayer[at],
    })),
    chosen: { logistic: logistic.chosen, difference: difference.chosen },
    controls: {
      length: computeControl("length", rivals.length, seed),
      tfidf,
      prompt: computeControl("prompt", rivals.prompt, seed),
    },
    leftOut: dataset.leftOut,
    notes: [
      ...(hasSplitPairs ? [ADVICE_ON_SPLIT_PAIRS] : []),
      ...notes,
      "The best of many layers looks better than it is. Quote the figure for the layer chosen inside the folds.",
    ],
  };
}
