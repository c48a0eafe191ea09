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
import type { Dataset } from "../dataset";
import { needsTokens, getPoolingSpan } from "../inputs";
import type { ProbeContent } from "../probe-file";
import type { FullRecipe } from "../recipe";
import { type Heading, buildReport } from "../report/report";
import { trainingSketches, withGroupNames } from "../trained-on";
import { getCandidates, fitCandidate, fitStandIn } from "./fit";
import { checkFolds, checkTrainable, FOLDS, outOfFold, withFolds } from "./folds";
import { FEWEST_FIRING_GROUPS, LEAST_SELECTIVITY } from "./selection";
import type { Swept } from "./sweep";
import { type FoldedExample, stepper, TRIALS, tryCandidates, withPermutedLabels } from "./trials";

export interface TrainInput {
  readonly dataset: Dataset<Measured & Partial<Swept> & { readonly input: Matrix }>;
  readonly recipe: FullRecipe;
  readonly heading: Heading;
  /** Other texts that the probe has learnt from, as its features were chosen on them. */
  readonly alsoSeen?: readonly (readonly Turn[])[];
}

export interface Trained extends Linear {
  readonly report: Report;
  readonly training: NonNullable<ProbeContent["training"]>;
  /** For each fold, the probe as it is without that fold, on the same scale. */
  readonly withoutFold: readonly Linear[];
}

const PERMUTATIONS = { pooled: 3, tokens: 2 };

/** The report, out of fold, and the choice that the same folds make for a probe on all the traces. */
function nest({ dataset, recipe, heading }: TrainInput, task: TaskContext) {
  checkTrainable(dataset);
  const { pooling, seed } = recipe;
  const entries = withFolds(dataset.entries, seed);
  const notes = [...dataset.notes, ...checkFolds(entries)];
  const permutations = needsTokens(pooling) ? PERMUTATIONS.tokens : PERMUTATIONS.pooled;
  const step = stepper(task, "Fitting the probe and its controls", TRIALS + (1 + permutations) * FOLDS);

  const nested = tryCandidates([entries], recipe, step);
  const candidates = range(getCandidates(recipe).length);
  const heldOut = nested.heldOut(candidates);
  const { candidate } = nested.choose(candidates);
  const withoutFold = range(FOLDS).map((fold) => {
    const others = entries.filter((entry) => entry.fold !== fold);
    step();
    return fitStandIn(others, entries.length, recipe, candidate);
  });
  const onFinalScale = entries.map(({ input, positive, fold }) => ({
    positive,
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
  return { entries, report, candidate, withoutFold };
}

export function crossValidateRecipe(input: TrainInput, task: TaskContext): Report {
  return nest(input, task).report;
}

export function trainRecipe(input: TrainInput, task: TaskContext): Trained {
  const { recipe } = input;
  const { entries, report, candidate, withoutFold } = nest(input, task);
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
  return { ...probe, report, training, withoutFold };
}
