/** A recipe, applied to some training traces. Nothing here knows of any other trace. */
import { differenceOfMeans, type Example, type Linear } from "../../stats/linear";
import { fitLogistic } from "../../stats/logistic";
import { columnPicker, scatter } from "../../stats/matrix";
import type { Stopping } from "../../stats/minimise";
import { needsTokens, getPoolingSpan } from "../inputs";
import type { FullRecipe } from "../recipe";
import { selectFeatures } from "./selection";

export interface GroupedExample extends Example {
  readonly group: number;
}

/** Ascending, so that of two that do equally well, the stronger penalty is chosen. */
const CS = { l2: [0.001, 0.01, 0.1, 1], l1: [0.01, 0.1, 1, 10] };

/**
 * A fit that is only used to rank candidates stops about where scikit-learn's does by default. One that is kept goes
 * on.
 */
export type Precision = "trial" | "kept";
const STOPPING: Record<Precision, Stopping> = {
  trial: { tolerance: 3e-4, mostSteps: 300 },
  kept: { tolerance: 1e-8, mostSteps: 3000 },
};

/** Each step reads every token. The loss is not convex either, so trials and the kept fit take the very same path. */
const STOPPING_ON_TOKENS: Stopping = { tolerance: 1e-3, mostSteps: 25 };

/** The values of C among which the inner folds choose. A difference of means has one candidate, and no C. */
export function getCandidates({ method, penalty = "l2", pooling, c }: FullRecipe): (number | undefined)[] {
  if (method !== "logistic" || c !== undefined) return [c];
  // A query doubles the cost of each step, so there are half as many fits.
  return pooling === "attention" ? CS[penalty].slice(1, -1) : CS[penalty];
}

/** A fit for each of {@link getCandidates}. */
export function fitCandidates(examples: readonly GroupedExample[], recipe: FullRecipe): Linear[] {
  return fitEach(examples, recipe, getCandidates(recipe), "trial");
}

export function fitCandidate(
  examples: readonly GroupedExample[],
  recipe: FullRecipe,
  candidate: number,
  precision: Precision,
): Linear {
  const path = pathTo(candidate, recipe);
  return fitEach(examples, recipe, path, precision)[path.length - 1];
}

/**
 * Stands in for the fit to all examples, without having seen some of them. Under one C the weights grow with the number
 * of examples, so C rises to make up for those that are missing, and the scores keep their scale.
 */
export function fitStandIn(
  some: readonly GroupedExample[],
  all: number,
  recipe: FullRecipe,
  candidate: number,
): Linear {
  const path = pathTo(candidate, recipe).map((c) => c && (c * all) / some.length);
  return fitEach(some, recipe, path, "trial")[path.length - 1];
}

function pathTo(candidate: number, recipe: FullRecipe): (number | undefined)[] {
  const isConvex = !needsTokens(recipe.pooling) && recipe.pooling !== "turn";
  return getCandidates(recipe).slice(isConvex ? candidate : 0, candidate + 1);
}

function fitEach(
  examples: readonly GroupedExample[],
  { method, penalty, pooling, features }: FullRecipe,
  cs: readonly (number | undefined)[],
  precision: Precision,
): Linear[] {
  const stopping = needsTokens(pooling) ? STOPPING_ON_TOKENS : STOPPING[precision];
  const fit = (inputs: readonly Example[]) =>
    method === "difference"
      ? [differenceOfMeans(inputs)]
      : fitLogistic(
          inputs,
          cs.flatMap((c) => c ?? []),
          {
            ...stopping,
            penalty,
            scaling: "standard",
            span: getPoolingSpan({ pooling }),
            attends: pooling === "attention",
          },
        );
  if (features === "all") return fit(examples);

  const { width } = examples[0].input;
  const columns = features === "selective" ? selectFeatures(examples) : features;
  const pick = columnPicker(width, columns);
  return fit(examples.map(({ input, positive }) => ({ input: pick(input), positive }))).map(
    ({ weights, bias, query }) => ({
      weights: scatter(weights, columns, width),
      bias,
      query: query && scatter(query, columns, width),
    }),
  );
}
