/** Statistics for a study's figures. Intervals are at 95 %, and a null is an answer that could not be parsed. */
import { runJob } from "../../analysis/jobs/run-job";
import type { TaskContext } from "../../store/progress";
import type { Trace } from "../../traces/trace";

/** A rate with a Wilson interval, adjusted for clustered answers. */
export { computeRate } from "../../stats/rates";
/** One rate minus another on the same questions, with Newcombe's paired interval. */
export { computeRise } from "../../stats/averages";
/** A mean with a Student's t interval, and the mean of several such means. */
export { combineAverages, computeAverage } from "../../stats/averages";
/** A detector's accuracy, and its AUROC with a bootstrap over groups. */
export { computeDetection } from "../../analysis/ask/detection";
/** The number of cross-validation folds, which is also the fewest groups of each class that a probe needs. */
export { FOLDS } from "../../probes/training/folds";
/** Seeded random numbers. */
export { Random } from "../../stats/random";
/** Plain arithmetic on lists. `quantile` takes `sorted` values. */
export { groupBy, indexOfLargest, mean, quantile, range, sorted, sum } from "../../stats/summary";

/**
 * For each trace, the number of its group. Traces are grouped by a shared prompt or `fold_group`, or as
 * near-duplicates.
 */
export function assignGroups(traces: readonly Trace[], task: TaskContext): Promise<number[]> {
  return runJob("assignGroups", traces, task);
}
