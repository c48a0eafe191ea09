/** What the command line and the server build on, beyond the library: they run any operation, given its spec. */
export { runOperation, parseInput } from "../operations/run-operation";
export type { Operation } from "../operations/operation";
export { formatCsv } from "../operations/shared/sections";
export { describeFields } from "../session/field";
export { lensSchema } from "../session/inputs";
export { Session } from "../session/session";
export { listOperations } from "./catalog";
export { getErrorCode, getErrorMessage, isCancellation } from "../store/errors";
export { writeFailure } from "../store/files";
export { describeProgress } from "../store/progress";
export { continueFile, type WrittenReply } from "./continuing/continue-traces";
export { continueInput } from "./continuing/input";
