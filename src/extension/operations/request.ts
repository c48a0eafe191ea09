import { commands } from "vscode";
import type { Values } from "../../protocol/fields";

export interface Start {
  /** Values that the caller has settled. */
  readonly given?: Values;
  readonly skipsForm?: boolean;
  /** What is selected in the Explorer. */
  readonly selection?: unknown;
}

/** How any other part of the extension starts an operation. */
export async function requestOperation(name: string, start: Start = {}): Promise<void> {
  await commands.executeCommand("tracescope.startOperation", name, start);
}
