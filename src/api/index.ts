/** The library: `import { openSession } from "tracescope"`. docs/library.md is its manual. */
export { type CallOptions, openSession, type SessionOptions, type TraceScope } from "./library";

// For writing an operation or a study.
/** Defines an operation from its spec, its view and its run function. */
export { defineOperation, type Operation, type OperationTask, type Spec } from "../operations/operation";
/** Declares one field of an input, or overrides the options of a shared field. */
export { amendField, field } from "../session/field";
/** Groups of fields to spread into an input: files, a lens, an endpoint, outputs. */
export * as inputs from "../session/inputs";
/** The built-in operations, for `task.run` and for their views. */
export * as operations from "../operations";
/** Prompting a model: resumable runs, judges, and forced choices in both orders. */
export * as asking from "./namespaces/asking";
/** Reading rows and text files, and writing outputs safely. */
export * as io from "./namespaces/io";
/** A lens's model without running it: its parts, layers and tokens. */
export * as models from "./namespaces/models";
/** The parts of a view. */
export * as sections from "./namespaces/sections";
/** Rates, means and AUROCs with their intervals. */
export * as stats from "./namespaces/stats";
/** Counts and figures as text. */
export * as wording from "./namespaces/wording";
/** The lenses and locked sets of `tracescope.json`. */
export * as workspace from "./namespaces/workspace";

/** Converts turns to the `messages` or `text` field of a trace file's row. */
export { buildContent } from "../traces/rewrite/content";
/** Parses a text that has a chat template's markers into turns. Undefined for any other text. */
export { parseRenderedChat } from "../traces/shapes/rendered";
/** The text of all turns, with nothing between them. */
export { joinTurnText } from "../traces/trace";
/** The roles that a turn can have, and those that the model itself wrote. */
export { ROLES, SCORED_ROLES } from "../traces/trace";
/** The name of the field that keeps a trace file's rows in one cross-validation fold. */
export { FOLD_GROUP } from "../traces/trace";

/** Errors that the user can fix: bad input, use of a locked set, one failed trace or question, and conflicting options. */
export { InputError, LockedError, TraceError, UsageError } from "../store/errors";

export type { Audit } from "../audit/result";
export type { CalibrateResult } from "../operations/calibrate/spec";
export type { DescribeResult } from "../operations/describe-features/spec";
export type { ModelComparison } from "../operations/compare-models/spec";
export type { LogitLens } from "../operations/logit-lens/spec";
export type { DiffFeaturesRow } from "../operations/diff-features/spec";
export type { ExplainResult } from "../operations/explain/spec";
export type { ImportProbeResult } from "../operations/import-probe/spec";
export type { RankResult } from "../operations/rank-features/spec";
export type { FoundFeature } from "../operations/search-features/spec";
export type { SelectResult } from "../operations/select-features/spec";
export type { FeatureReport } from "../operations/show-feature/spec";
export type { TestVectorsResult } from "../operations/test-vectors/spec";
export type { TopFeaturesRow } from "../operations/top-features/spec";
export type { ScanRow } from "../operations/scan/spec";
export type { TrainOnHitsResult } from "../operations/triage-train/spec";
export type { Triage } from "../protocol/hits";
export type { ScoreRow } from "../operations/score/spec";
export type { TraceRow } from "../operations/traces/spec";
export type { TrainResult } from "../operations/train/spec";
export type { Message } from "../protocol/operations";
export type { Comparison, Report, Sweep } from "../protocol/report";
export type { ResultPage, Section } from "../protocol/sections";
export type { Host } from "../session/host";
export type { Session } from "../session/session";
export type { Progress } from "../store/progress";
export type { Trace, Turn } from "../traces/trace";

export type { ChoicesRow } from "../operations/choices/spec";
export type { JudgeReport } from "../operations/judge/spec";

// The types that a study's helper functions take and return.
export type { Detection } from "../analysis/ask/detection";
export type { RespondentSource } from "../analysis/ask/open-respondent";
export type { ForcedChoice } from "../ask/forced-choice";
export type { Judgement } from "../ask/judges/judge";
export type { Rubric } from "../ask/judges/rubric";
export type { Choice, Reply, Respondent } from "../ask/respondent";
export type { RunOutput } from "../ask/runs/output";
export type { Run, RunCounts } from "../ask/runs/run";
export type { LensParts } from "../lenses/lens";
export type { RunReport } from "../operations/shared/run-view";
export type { Average, Rate, Rise } from "../protocol/rates";
export type { Interval } from "../protocol/report";
export type { Cell, RichCell } from "../protocol/sections";
export type { Rows } from "../session/run-files";
export type { Task } from "../session/task";
export type { Fields } from "../traces/fields";
export type { FedToken, LensDescription } from "./namespaces/models";
