/** The messages between the extension and the webview of a report, sweep or comparison. */
import type { Comparison, Method, Report, TraceReference } from "./report";

export type Result =
  | { readonly kind: "report"; readonly report: Report }
  | { readonly kind: "comparison"; readonly comparison: Comparison };

/** In an exported page, the element that holds the result as JSON. */
export const RESULT_ELEMENT = "result";

export function getResultTitle(result: Result): string {
  switch (result.kind) {
    case "report":
      return `${result.report.kind === "training" ? "Training" : "Check"} of ${result.report.probe}`;
    case "comparison":
      return "Comparison of probes";
  }
}

export interface ToResults {
  readonly result: Result;
  /** The field whose breakdown was just asked for. */
  readonly field?: string;
  /** Whether more of the result is on its way. */
  readonly isWorking?: boolean;
}

export type FromResults =
  | { readonly kind: "ready" | "export" | "change options" | "break down" }
  | { readonly kind: "continue" | "add judge" }
  | { readonly kind: "save plot"; readonly name: string; readonly svg: string }
  | { readonly kind: "open trace"; readonly trace: TraceReference }
  | { readonly kind: "train at layer"; readonly method: Method };
