import type { FromResultPanel } from "../../src/protocol/result-panel";

/** What only the editor can do. An exported page has none. */
export interface Editor {
  send(message: FromResultPanel): void;
  button(text: string, onClick: () => void): HTMLElement;
  /** Whether more of the result is on its way. */
  readonly isWorking: boolean;
}
