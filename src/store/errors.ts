/** An error that the user can fix. The message names the cause and the next step. */
export class InputError extends Error {
  override name = "InputError";
}

/** One trace could not be read. The traces after it still can be. */
export class TraceError extends InputError {
  override name = "TraceError";
}

/** The engine's process died under a trace, which may or may not be to blame. */
export class EngineDied extends TraceError {
  override name = "EngineDied";
}

/** A file was rewritten while it was being read. */
export class FileChanged extends InputError {}

/** The options contradict each other, or leave out something that is needed. */
export class UsageError extends InputError {
  override name = "UsageError";
}

/** Training was asked of traces that are for evaluation only. */
export class LockedError extends InputError {
  override name = "LockedError";
}

/** An error as it crosses to another thread or process, which would lose its class. */
export interface PackedError {
  readonly name: string;
  readonly message: string;
}

export function packError(error: unknown): PackedError {
  return { name: error instanceof Error ? error.name : "Error", message: getErrorMessage(error) };
}

export function unpackError({ name, message }: PackedError): Error {
  const kind =
    [InputError, TraceError, EngineDied, UsageError, LockedError].find((candidate) => new candidate().name === name) ??
    Error;
  return new kind(message);
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export function isCancellation(error: unknown): boolean {
  return error instanceof Error && error.name === "AbortError";
}

export function cancellation(message = "Cancelled."): Error {
  return new DOMException(message, "AbortError");
}
