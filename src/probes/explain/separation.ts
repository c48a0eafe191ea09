/** The features that best separate the labels. A trace counts by each feature's peak over its scored tokens. */
import type { Ranking } from "../../protocol/features";
import { findPeak, type Peaks } from "../../readings/peaks";
import { columnPicker, sparseRow } from "../../stats/matrix";
import { Random } from "../../stats/random";
import { auroc } from "../../stats/roc";
import { PERMUTATIONS, computeSeparations } from "../../stats/separation";
import { mean } from "../../stats/summary";
import type { TaskContext } from "../../store/progress";
import { DEFAULT_SEED } from "../recipe";
import { commonFeatures } from "../training/selection";
import { stepper } from "../training/trials";

export interface SeparationInput {
  /** Of both classes, each with a scored token. */
  readonly traces: readonly { readonly peaks: Peaks; readonly positive: boolean; readonly group: number }[];
  readonly width: number;
  /** How many features to list. */
  readonly count: number;
}

/** The family-wise error rate: the chance that any feature is called significant where none separates the labels. */
export const ERROR_RATE = 0.05;

export function rankBySeparation({ traces, width, count }: SeparationInput, task: TaskContext = {}) {
  const examples = traces.map(({ peaks, positive, group }) => ({
    input: sparseRow(width, peaks.features, peaks.activations),
    positive,
    group,
    // A peak grows with the number of tokens that it is taken over, ever more slowly.
    covariate: Math.log(peaks.tokens),
  }));
  const tried = commonFeatures(examples);
  const pick = columnPicker(width, tried);
  const separations = computeSeparations(
    examples.map((example) => ({ ...example, input: pick(example.input) })),
    new Random(DEFAULT_SEED),
    stepper(task, "Permuting the labels", PERMUTATIONS),
  );
  const features = separations
    .map((separation, column) => ({ index: tried[column], ...separation, holds: separation.p <= ERROR_RATE }))
    .filter(({ correlation }) => correlation !== 0)
    .sort((a, b) => Math.abs(b.correlation) - Math.abs(a.correlation));
  const computeAuroc = (scores: readonly number[]) =>
    auroc(traces.map(({ positive }, at) => ({ positive, score: scores[at] })));
  const byLength = computeAuroc(traces.map(({ peaks }) => peaks.tokens));
  return {
    tried: tried.length,
    holding: features.filter(({ holds }) => holds).length,
    lengthAuroc: byLength === null ? null : Math.max(byLength, 1 - byLength),
    features: features.slice(0, count).map((feature) => {
      const peaks = traces.map((trace) => findPeak(trace.peaks, feature.index)?.activation ?? 0);
      const rateAmong = (positive: boolean) =>
        mean(peaks.flatMap((peak, at) => (traces[at].positive === positive ? Number(peak > 0) : [])));
      return { ...feature, auroc: computeAuroc(peaks), positiveRate: rateAmong(true), negativeRate: rateAmong(false) };
    }),
  } satisfies Partial<Ranking>;
}
