/** Statistics for a study's figures. Intervals are at 95 %, and a null is an answer that could not be parsed. */
import { runJob } from "../../analysis/jobs/run-job";
import type { TaskContext } from "../../store/progress";
import type { Trace } from "../../traces/trace";

/** A rate with Wilson's interval, which allows for answers that come in groups. */
export { computeRate } from "../../stats/rates";
/** One rate minus another on the same questions, with Newcombe's paired interval. */
export { computeRise } from "../../stats/averages";
/** A mean with Student's interval, and the mean of several such. */
export { averageOfAverages, computeAverage } from "../../stats/averages";
/** A detector's accuracy, and its AUROC with a bootstrap over groups. */
export { computeDetection } from "../../analysis/ask/detection";
/** How many folds a probe is trained in, and so how many groups of each class it takes. */
export { FOLDS } from "../../probes/training/folds";
/** Seeded random numbers. */
export { Random } from "../../stats/random";
/** Plain arithmetic on lists. `quantile` takes `sorted` values. */
export { groupBy, indexOfLargest, mean, quantile, range, sorted, sum } from "../../stats/summary";

/** For each trace, the number of its group: those of one prompt or `fold_group`, and near-duplicates, are not independent. */
export function assignGroups(traces: readonly Trace[], task: TaskContext): Promise<number[]> {
  return runJob("assignGroups", traces, task);
}
