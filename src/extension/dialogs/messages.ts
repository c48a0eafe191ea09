import { window } from "vscode";
import { ErrorCodes, LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

/**
 * Notifications turn `[a](command:b)` into a link, and labels turn `$(name)` into an icon, with no way to
 * escape either. A word joiner, which has no width, keeps a user's text from being read as those.
 */
export function inert(text: string): string {
  return text.replace(/([\]$])\(/g, "$1\u2060(");
}

export const SERVER_IS_DOWN = "Trace Scope's server keeps stopping, and its output may say why.";

const CUT_OFF = "Trace Scope's server stopped before this was done. Try again.";

/** In place of the language client's words, which are for programmers. */
const LOST_CONNECTION: Partial<Record<number, string>> = {
  [ErrorCodes.PendingResponseRejected]: CUT_OFF,
  [ErrorCodes.MessageWriteError]: CUT_OFF,
  [ErrorCodes.ConnectionInactive]: `${SERVER_IS_DOWN} To start it, run "Trace Scope: Check Setup…" and choose "Read Again".`,
};

export function describeError(error: unknown): string {
  if (error instanceof ResponseError) return LOST_CONNECTION[error.code] ?? error.message;
  return error instanceof Error ? error.message : String(error);
}

export function isCancellation(error: unknown): boolean {
  return error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
}

/** The end of a command or of a click that failed. Whoever cancels needs no alert. */
export function reportFailure(error: unknown): void {
  if (!isCancellation(error)) void showError(describeError(error));
}

export function showError(message: string, ...buttons: string[]): Thenable<string | undefined> {
  return window.showErrorMessage(inert(message), ...buttons);
}

/** Shows a failure with a way on, so that what was filled in is not lost. */
export function offerRetry(error: unknown, button: string, retry: () => unknown): void {
  if (!isCancellation(error)) void follow(showError(describeError(error), button), { [button]: retry });
}

/** What a notification's buttons say, and what they do. */
type Buttons = Readonly<Record<string, () => unknown>>;

/** Shows a failure with the ways on. */
export function offerRemedies(message: string, buttons: Buttons): void {
  void follow(showError(message, ...Object.keys(buttons)), buttons);
}

/** Nothing waits for a notification, since it may never be answered. */
export function tell(message: string, buttons: Buttons = {}): void {
  void follow(window.showInformationMessage(inert(message), ...Object.keys(buttons)), buttons);
}

export function warn(message: string, buttons: Buttons = {}): void {
  void follow(window.showWarningMessage(inert(message), ...Object.keys(buttons)), buttons);
}

async function follow(answer: Thenable<string | undefined>, buttons: Buttons): Promise<void> {
  const pressed = await answer;
  try {
    if (pressed !== undefined) await buttons[pressed]();
  } catch (error) {
    reportFailure(error);
  }
}
