import type { Cell, HeatMap } from "../../protocol/report";
import { type Case, estimateAuroc } from "../../stats/intervals";
import { scoreLinear } from "../../stats/linear";
import { Random } from "../../stats/random";
import { quantile, range, sorted } from "../../stats/summary";
import { cosine } from "../../stats/vector";
import type { TaskContext } from "../../store/progress";
import type { Dataset } from "../dataset";
import { getPoolingSpan } from "../inputs";
import type { FullRecipe } from "../recipe";
import { getCandidates, fitCandidate } from "./fit";
import { checkFolds, checkTrainable, FOLDS, withFolds } from "./folds";
import type { Viewed } from "./sweep";
import { type FoldedExample, stepper, TRIALS, tryCandidates, withPermutedLabels } from "./trials";

interface Place {
  readonly name: string;
  readonly hook: string;
  /** Weights compare only within one space, such as a model's residual stream or one SAE's features. */
  readonly space: string;
}

/** One set, read at one layer of one lens. */
export interface Condition extends Place {
  readonly set: number;
  /** Which of each entry's inputs. */
  readonly view: number;
  readonly isLocked: boolean;
}

export interface GivenProbe extends Place {
  readonly weights: Float64Array;
  /** Its scores in each of the input's `columns`, on the traces that it has not seen. */
  readonly tests: readonly (readonly Case[])[];
}

export interface CompareInput {
  readonly dataset: Dataset<Viewed>;
  readonly conditions: readonly Condition[];
  readonly probes: readonly GivenProbe[];
  /** Each set under each lens. */
  readonly columns: readonly string[];
  readonly recipe: FullRecipe;
}

interface Direction extends Place {
  readonly weights: Float64Array;
  /** What the same fit gives for each permutation of the labels. */
  readonly permuted: readonly Float64Array[];
}

const PERMUTATIONS = 40;

/** All blocks read and write one residual stream. Any other place has axes of its own. */
export function spaceAt(hook: string): string {
  return hook.includes("hook_resid") ? "residual stream" : hook;
}

export function compareRecipe(
  { dataset, conditions, probes, columns, recipe }: CompareInput,
  task: TaskContext,
): HeatMap[] {
  // One set of folds for all sets, so that a trace which two of them share is never on both sides of a cell.
  const entries = withFolds(dataset.entries, recipe.seed, ({ set, positive }) => 2 * set + Number(positive));
  dataset.sets.forEach((name, set) => {
    const own = entries.filter((entry) => entry.set === set);
    checkTrainable({ ...dataset, entries: own }, ` in ${name}`);
    checkFolds(own);
  });
  const step = stepper(task, "Fitting the directions", conditions.length * (TRIALS + PERMUTATIONS));
  const fitted = conditions.map((condition) => {
    const examples = entries
      .filter(({ set }) => set === condition.set)
      .map((entry) => ({ ...entry, input: entry.inputs[condition.view] }));
    return { ...condition, examples, ...fitCondition(examples, condition, recipe, step) };
  });

  const transfer = (trained: (typeof fitted)[number], tested: (typeof fitted)[number]) => {
    if (trained.space !== tested.space || (trained.isLocked && trained.set !== tested.set)) return null;
    const cases = tested.examples.map(({ input, positive, group, fold }) => {
      return {
        positive,
        group,
        fold,
        score: scoreLinear(input, trained.withoutFold[fold], getPoolingSpan(recipe)),
      };
    });
    return aurocCell(cases, recipe.seed);
  };
  const names = fitted.map(({ name }) => name);
  const maps: HeatMap[] = [
    cosineMap([...probes.map((probe, at) => withBorrowedNull(probe, at, fitted)), ...fitted]),
    {
      title: "Transfer",
      measure: "auroc",
      description:
        "Each cell is out of fold, in folds that all sets share. A locked set's fit is tested only in that set.",
      rowTitle: "Trained on",
      columnTitle: "Tested on",
      rows: names,
      columns: names,
      cells: fitted.map((trained) => fitted.map((tested) => transfer(trained, tested))),
    },
    {
      title: "Transfer of the probes",
      measure: "auroc",
      description: "Each probe at its own hook and pooling, without the traces that it says it was trained on.",
      rowTitle: "Probe",
      columnTitle: "Tested on",
      rows: probes.map(({ name }) => name),
      columns,
      cells: probes.map(({ tests }) => tests.map((cases) => aurocCell(cases, recipe.seed))),
    },
  ];
  return maps.filter((map) => map.rows.length > 0 && map.columns.length > 0);
}

function fitCondition(examples: readonly FoldedExample[], { set }: Condition, recipe: FullRecipe, step: () => void) {
  const nested = tryCandidates([examples], recipe, step);
  const candidates = range(getCandidates(recipe).length);
  const { candidate } = nested.choose(candidates);
  // A set has the same permutations under every lens and layer, as it has the same true labels there.
  const random = new Random(recipe.seed + 1 + set);
  return {
    weights: fitCandidate(examples, recipe, candidate, "kept").weights,
    withoutFold: range(FOLDS).map((fold) => {
      const others = examples.filter((example) => example.fold !== fold);
      return fitCandidate(others, recipe, nested.choose(candidates, fold).candidate, "trial");
    }),
    permuted: range(PERMUTATIONS).map(() => {
      step();
      return fitCandidate(withPermutedLabels(examples, random), recipe, candidate, "trial").weights;
    }),
  };
}

/** A file's own training traces are gone, so it takes the permuted fits of a set at its hook, in a different order. */
function withBorrowedNull(probe: GivenProbe, index: number, fitted: readonly Direction[]): Direction {
  const { permuted = [] } = fitted.find(({ hook, space }) => hook === probe.hook && space === probe.space) ?? {};
  return { ...probe, permuted: permuted.map((_, at) => permuted[(at + index + 1) % permuted.length]) };
}

function cosineMap(directions: readonly Direction[]): HeatMap {
  const computeCell = (first: Direction, second: Direction): Cell | null => {
    const value = first.space === second.space ? cosine(first.weights, second.weights) : null;
    if (value === null) return null;
    if (first === second || first.permuted.length === 0 || second.permuted.length === 0) return { value };
    const sizes = first.permuted.map((weights, at) => Math.abs(cosine(weights, second.permuted[at]) ?? 0));
    return { value, chance: quantile(sorted(sizes), 0.95) };
  };
  const names = directions.map(({ name }) => name);
  return {
    title: "Cosines",
    measure: "cosine",
    description: `Beside each cosine is the 95th percentile of its absolute value when the directions are fitted to ${PERMUTATIONS} permutations of the labels. That needs traces, read at the directions' hooks.`,
    rowTitle: "Direction",
    columnTitle: "Direction",
    rows: names,
    columns: names,
    cells: directions.map((first) => directions.map((second) => computeCell(first, second))),
  };
}

function aurocCell(cases: readonly Case[], seed: number): Cell | null {
  const { auroc, interval } = estimateAuroc(cases, seed);
  return auroc === null ? null : { value: auroc, interval: interval ?? undefined };
}
