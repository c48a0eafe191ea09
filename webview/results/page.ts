import { type Result, getResultTitle } from "../../src/protocol/results";
import { element } from "../element";
import type { Editor } from "../parts";
import { renderJudged, renderSycophancy } from "./asking";
import { renderComparison } from "./comparison";
import { renderPersona } from "./persona";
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
    case "judged":
      return renderJudged(result.judged, editor);
    case "sycophancy":
      return renderSycophancy(result.sycophancy, editor);
    case "persona":
      return renderPersona(result.persona, editor);
    case "comparison":
      return renderComparison(result.comparison, editor);
  }
}
