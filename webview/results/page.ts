import { type Result, getResultTitle } from "../../src/protocol/results";
import { element } from "../element";
import type { Editor } from "../parts";
import { renderComparison } from "./comparison";
import { renderReport } from "./report";

export function renderResultPage(result: Result, editor?: Editor): HTMLElement {
  const buttons = editor && [
    editor.button("Options…", { kind: "change options" }),
    editor.button("Export…", { kind: "export" }),
  ];
  const header = element("header", {}, element("h1", {}, getResultTitle(result)), ...(buttons ?? []));
  return element("main", {}, header, ...renderContent(result, editor));
}

function renderContent(result: Result, editor?: Editor): HTMLElement[] {
  switch (result.kind) {
    case "report":
      return renderReport(result.report, editor);
    case "comparison":
      return renderComparison(result.comparison, editor);
  }
}
