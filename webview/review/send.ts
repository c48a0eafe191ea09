import type { FromReview } from "../../src/protocol/review";
import { element } from "../element";

const vscode = acquireVsCodeApi();

/** VS Code hands this back to the extension when it restores the tab. */
export function remember(state: { uri: string }): void {
  vscode.setState(state);
}

export function send(message: FromReview): void {
  vscode.postMessage(message);
}

/** A native button, as the toolkit's cannot wrap a long label or show a key. */
export function sender(
  message: FromReview,
  attributes: Record<string, string>,
  ...content: (Node | string)[]
): HTMLElement {
  const made = element("button", attributes, ...content);
  made.addEventListener("click", () => send(message));
  return made;
}
