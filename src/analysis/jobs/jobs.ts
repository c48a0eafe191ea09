import { effectOfRemoval, entriesToTest } from "../../audit/probe-test";
import { findTextConfounds, measureTexts } from "../../audit/text";
import { datasetForCalibration } from "../../probes/calibration/background";
import { datasetForEvaluation, datasetForTraining } from "../../probes/dataset";
import { rankBySeparation } from "../../probes/explain/separation";
import { assignGroups } from "../../probes/groups";
import { locksOn } from "../../probes/locked";
import { reportOnScores } from "../../probes/report/evaluation";
import { findSeenTraces, trainingSketches, wereTrainedOn } from "../../probes/trained-on";
import { computeBand } from "../../probes/training/band";
import { compareRecipe } from "../../probes/training/compare";
import { chooseInput, sweepRecipe } from "../../probes/training/sweep";
import { crossValidateRecipe, trainRecipe } from "../../probes/training/train";
import { computeDisputes } from "../../review/disputes";
import { exportReview } from "../../review/export/export";
import { gather } from "../../review/gather";
import { startReview } from "../../review/start";
import { summariseReview } from "../../review/summary";
import type { PackedError } from "../../store/errors";
import type { Progress, TaskContext } from "../../store/progress";
import { extremeRows, multiplyRows, nearestRows } from "../../store/tensors/products";
import { sampleFields, scanTraces } from "../../traces/index/scan";
import { searchTraces } from "../../traces/index/search";
import { orderOfNames } from "../../traces/names";
import { readForeignDescriptions } from "../descriptions/read-foreign";

/** Work that would hold up a thread. Each job takes and gives plain data, and may hand on parts of it early. */
export const JOBS = {
  scanTraces,
  sampleFields,
  searchTraces,
  orderOfNames,
  datasetForTraining,
  datasetForEvaluation,
  datasetForCalibration,
  measureTexts,
  findTextConfounds,
  entriesToTest,
  effectOfRemoval,
  readForeignDescriptions,
  assignGroups,
  locksOn,
  trainingSketches,
  wereTrainedOn,
  findSeenTraces,
  trainRecipe,
  crossValidateRecipe,
  computeBand,
  reportOnScores,
  sweepRecipe,
  chooseInput,
  compareRecipe,
  rankBySeparation,
  nearestRows,
  extremeRows,
  multiplyRows,
  gather,
  computeDisputes,
  startReview,
  summariseReview,
  exportReview,
} satisfies Record<string, (input: never, task: TaskContext, emit: (part: unknown) => void) => unknown>;

export type JobName = keyof typeof JOBS;
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[0];
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;
export type JobPart<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[2] extends (part: infer Part) => void
  ? Part
  : never;

export interface JobRequest<Name extends JobName = JobName> {
  readonly name: Name;
  readonly input: JobInput<Name>;
}

export type JobMessage<Name extends JobName = JobName> =
  | { readonly progress: Progress }
  | { readonly part: JobPart<Name> }
  | { readonly result: JobResult<Name>; readonly heldBytes: number }
  | { readonly error: PackedError };
