/** The library: `import { openSession } from "tracescope"`. docs/library.md is its manual. */
export { type CallOptions, openSession, type SessionOptions, type TraceScope } from "./library";

// For writing an operation.
export * as z from "zod";
export { defineOperation, type Operation, type OperationTask, type Spec } from "../operations/operation";
export * as sections from "../operations/shared/sections";
export { field } from "../session/field";
export * as inputs from "../session/inputs";

export { InputError, LockedError, TraceError, UsageError } from "../store/errors";

export type { Audit } from "../audit/result";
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
