/** The messages between the extension and the webview of a result. */
import type { Action, ResultPage } from "./sections";

/** In an exported page, the element that holds the result's page as JSON. */
export const RESULT_ELEMENT = "result";

export interface ToResultPanel {
  readonly page: ResultPage;
  /** Whether more of the result is on its way. */
  readonly isWorking: boolean;
  /** The title of a folded group that was just asked for. */
  readonly reveal?: string;
}

export type FromResultPanel =
  | Action
  | { readonly kind: "ready" | "export" | "change options" }
  | { readonly kind: "save plot"; readonly name: string; readonly svg: string };
