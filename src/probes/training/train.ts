import { type Linear, scoreLinear } from "../../stats/linear";
import type { Matrix } from "../../stats/matrix";
import { Random } from "../../stats/random";
import { auroc, bestThreshold } from "../../stats/roc";
import { range } from "../../stats/summary";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import type { Report } from "../../protocol/report";
import type { Turn } from "../../traces/trace";
import { crossValidatedRivals, type Measured, normRival, randomControl, shuffledControl } from "../controls/controls";
import { storedTextControls } from "../controls/text";
import type { Dataset, Entry } from "../dataset";
import { needsTokens, getPoolingSpan } from "../inputs";
import type { ProbeContent } from "../probe-file";
import type { FullRecipe } from "../recipe";
import { type Heading, buildReport } from "../report/report";
import { trainingSketches, withGroupNames } from "../trained-on";
import { checkBackground } from "./background";
import { getCandidates, fitCandidate, fitStandIn } from "./fit";
import { checkFolds, checkTrainable, FOLDS, outOfFold, withFolds } from "./folds";
import { FEWEST_FIRING_GROUPS, LEAST_SELECTIVITY } from "./selection";
import type { Swept } from "./sweep";
import { type FoldedExample, stepper, TRIALS, tryRecipes, withPermutedLabels } from "./trials";

type Measure = Omit<Measured, keyof Entry> & { readonly input: Matrix };

interface Variant {
  readonly recipe: FullRecipe;
  readonly heading: Heading;
}

export interface TrainInput {
  /** Each trace is measured under each variant. */
  readonly dataset: Dataset<Entry & Partial<Swept> & { readonly measures: readonly Measure[] }>;
  /** The recipes among which the inner folds choose. They differ only in their pooling. */
  readonly variants: readonly Variant[];
  /** Other texts that the probe has learnt from, as its features were chosen on them. */
  readonly alsoSeen?: readonly (readonly Turn[])[];
}

export interface CrossValidated {
  readonly report: Report;
  /** The one that was chosen. */
  readonly recipe: FullRecipe;
  /** For each trace, the probe as it is without the trace's fold, on the same scale, and the score that it gives. */
  readonly heldOut: readonly { readonly fit: Linear; readonly score: number }[];
}

export interface Trained extends Linear, CrossValidated {
  readonly training: NonNullable<ProbeContent["training"]>;
}

const PERMUTATIONS = { pooled: 3, tokens: 2 };

/** The report, out of fold, and the choice that the same folds make for a probe on all the traces. */
function nest({ dataset, variants }: TrainInput, task: TaskContext) {
  checkTrainable(dataset);
  const { seed } = variants[0].recipe;
  const folded = withFolds(dataset.entries, seed, ({ set, positive }) =>
    dataset.background?.includes(set) ? 2 : Number(positive),
  );
  const notes = [...dataset.notes, ...checkBackground(dataset), ...checkFolds(folded)];
  const isSlow = variants.some((variant) => needsTokens(variant.recipe.pooling));
  const permutations = isSlow ? PERMUTATIONS.tokens : PERMUTATIONS.pooled;
  const step = stepper(
    task,
    "Fitting the probe and its controls",
    TRIALS * variants.length + (1 + permutations) * FOLDS,
  );

  const views = variants.map((variant, at) => ({
    ...variant,
    examples: folded.map((entry) => ({ ...entry, ...entry.measures[at] })),
  }));
  const nested = tryRecipes(views, step);
  const choices = views.flatMap((view) => getCandidates(view.recipe).map((_, candidate) => ({ ...view, candidate })));
  const heldOut = nested.heldOut(range(choices.length));
  const { recipe, heading, examples: entries, candidate } = choices[nested.choose(range(choices.length)).candidate];
  if (variants.length > 1) notes.push(describePoolingChoice(recipe, variants));
  const withoutFold = range(FOLDS).map((fold) => {
    const others = entries.filter((entry) => entry.fold !== fold);
    step();
    return fitStandIn(others, entries.length, recipe, candidate);
  });
  const onFinalScale = entries.map(({ input, positive, fold }) => ({
    positive,
    fit: withoutFold[fold],
    score: scoreLinear(input, withoutFold[fold], getPoolingSpan(recipe)),
  }));

  const random = new Random(seed);
  const shuffledAuroc = () => {
    const permuted = withPermutedLabels(entries, random);
    const scores = outOfFold(permuted, (trained) => {
      const fit = fitCandidate(trained, recipe, candidate, "trial");
      step();
      return ({ input }: FoldedExample) => scoreLinear(input, fit, getPoolingSpan(recipe));
    });
    return auroc(permuted.map(({ positive, fold }, at) => ({ positive, fold, score: scores[at] })));
  };
  const scored = entries.map((entry, at) => {
    const { score, threshold } = heldOut[at];
    // Where the hook is the best of several, its own scores are too good, and those of the whole choice count.
    return { ...entry, ...(entry.swept ?? { score, margin: score - threshold }) };
  });
  const report = buildReport({
    kind: "training",
    heading,
    dataset: { ...dataset, entries: scored, notes },
    threshold: bestThreshold(onFinalScale),
    rivals: { ...crossValidatedRivals(entries, recipe), norm: normRival(entries) },
    random: randomControl(entries),
    shuffled: shuffledControl(range(permutations).flatMap(() => shuffledAuroc() ?? [])),
    seed,
  });
  return { entries, report, recipe, candidate, heldOut: onFinalScale };
}

function describePoolingChoice({ pooling }: FullRecipe, variants: readonly Variant[]): string {
  const among = variants.map(({ recipe }) => recipe.pooling).join(" and ");
  return `The pooling is ${pooling}, the better of ${among}. For the figures, each fold took the one that the other folds chose.`;
}

export function crossValidateRecipe(input: TrainInput, task: TaskContext): CrossValidated {
  const { report, recipe, heldOut } = nest(input, task);
  return { report, recipe, heldOut };
}

export function trainRecipe(input: TrainInput, task: TaskContext): Trained {
  const { entries, report, recipe, candidate, heldOut } = nest(input, task);
  const probe = fitCandidate(entries, recipe, candidate, "kept");
  const isEmpty = probe.weights.every((weight) => weight === 0);
  if (isEmpty && recipe.penalty === "l1")
    throw new InputError("The L1 penalty leaves no input with a weight. Choose a larger C, or other inputs.");
  if (isEmpty)
    throw new InputError(
      recipe.features === "selective"
        ? `No feature fires in ${FEWEST_FIRING_GROUPS} groups with a selectivity for the positives above ${LEAST_SELECTIVITY}. ` +
            'Train on activations, or on all features (--features all, or "Train a Probe with Options" in the editor).'
        : "The inputs do not differ between the classes, so there is no direction. Try other features, roles or another hook.",
    );
  const traces = entries.map(({ trace }) => trace);
  const sketches = trainingSketches([...traces.map(({ turns }) => turns), ...(input.alsoSeen ?? [])]);
  const training = {
    method: recipe.method,
    penalty: recipe.penalty,
    c: getCandidates(recipe)[candidate],
    seed: recipe.seed,
    sketches: withGroupNames(sketches, traces),
    ...storedTextControls(entries, recipe),
  };
  return { ...probe, report, recipe, heldOut, training };
}
