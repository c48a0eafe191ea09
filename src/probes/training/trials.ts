import { permuteLabels } from "../../stats/folds";
import { scoreLinear } from "../../stats/linear";
import { NestedFolds } from "../../stats/nested";
import type { Random } from "../../stats/random";
import type { TaskContext } from "../../store/progress";
import { getPoolingSpan } from "../inputs";
import type { FullRecipe } from "../recipe";
import { fitCandidates, type GroupedExample } from "./fit";
import { FOLDS } from "./folds";

export interface FoldedExample extends GroupedExample {
  readonly fold: number;
}

/** How many times {@link tryCandidates} calls back. */
export const TRIALS = NestedFolds.countTrials(FOLDS);

/**
 * Tries each of a recipe's candidates on each of some views of the same traces, such as layers.
 * The candidates are numbered view by view.
 */
export function tryCandidates(
  views: readonly (readonly FoldedExample[])[],
  recipe: FullRecipe,
  onTrial: () => void,
): NestedFolds {
  return tryRecipes(
    views.map((examples) => ({ examples, recipe })),
    onTrial,
  );
}

/** Likewise, with a recipe for each view. */
export function tryRecipes(
  views: readonly { readonly examples: readonly FoldedExample[]; readonly recipe: FullRecipe }[],
  onTrial: () => void,
): NestedFolds {
  return new NestedFolds(views[0].examples, (trained, tested) =>
    views.flatMap(({ examples, recipe }) => {
      const span = getPoolingSpan(recipe);
      const fits = fitCandidates(
        trained.map((at) => examples[at]),
        recipe,
      );
      onTrial();
      return fits.map((fit) => tested.map((at) => scoreLinear(examples[at].input, fit, span)));
    }),
  );
}

export function withPermutedLabels(examples: readonly FoldedExample[], random: Random): FoldedExample[] {
  const labels = permuteLabels(examples, random);
  return examples.map(({ input, group, fold }, at) => ({ input, group, fold, positive: labels[at] }));
}

/** Returns a function to call after each step of some work. */
export function stepper({ onProgress }: TaskContext, title: string, total: number): () => void {
  let done = 0;
  onProgress?.({ title, done, total });
  return () => onProgress?.({ title, done: ++done, total });
}
