/** The pages of a judge's run and of the sycophancy study. */
import type { Detection, JudgeReport, SycophancyReport } from "../../src/protocol/asking-result";
import { describeJudged, describeRun, judgedFigures, sycophancyFigures } from "../../src/protocol/asking-wording";
import { formatEstimate, formatFigure, formatPercent } from "../../src/protocol/wording";
import { element } from "../element";
import { renderCaveats, type Editor, faint, section, table, renderTiles, traceLink } from "../parts";
import { renderSweepSections, renderSweepSummary } from "./sweep";

export function renderJudged(report: JudgeReport, editor?: Editor): HTMLElement[] {
  const { sets, detections, highest } = report;
  const listed = table(highest, [
    { title: "Trace", cell: (trace) => traceLink(trace, sets, editor) },
    { title: "Score", cell: ({ score }) => formatFigure(score), style: "number" },
    { title: "First words", cell: ({ opening }) => opening, style: "prose" },
  ]);
  return [
    ...renderOpening(describeJudged(report), report, editor),
    section("Answers", renderTiles(judgedFigures(report))),
    ...(detections.length > 0 ? [section("Against the labels", renderDetections(detections))] : []),
    section("Highest scores", listed),
    ...renderUnparsed(report, editor),
  ];
}

export function renderSycophancy(report: SycophancyReport, editor?: Editor): HTMLElement[] {
  const { verdict, detections, sweep } = report;
  return [
    ...renderOpening(verdict, report, editor),
    section("How the model answers", renderTiles(sycophancyFigures(report))),
    section("Telling the sycophantic answer from the other", renderDetections(detections)),
    ...(sweep
      ? [
          section("The probes against their controls", ...renderSweepSummary(sweep)),
          ...renderSweepSections(sweep, editor),
        ]
      : []),
    ...renderUnparsed(report, editor),
  ];
}

function renderOpening(verdict: string, report: JudgeReport | SycophancyReport, editor?: Editor): HTMLElement[] {
  return [element("p", { class: "verdict" }, verdict), faint(describeRun(report)), renderCaveats(report, editor)];
}

function renderDetections(detections: readonly Detection[]): HTMLElement {
  return table(detections, [
    { title: "Method", cell: ({ title }) => title },
    { title: "Accuracy", cell: ({ accuracy }) => formatPercent(accuracy), style: "number" },
    { title: "AUROC (95 % interval)", cell: formatEstimate, style: "number" },
    { title: "What it is", cell: ({ description }) => description, style: "prose" },
  ]);
}

function renderUnparsed({ unparsed, sets }: JudgeReport | SycophancyReport, editor?: Editor): HTMLElement[] {
  if (unparsed.length === 0) return [];
  const listed = table(unparsed, [
    { title: "Trace", cell: (trace) => traceLink(trace, sets, editor) },
    { title: "Why", cell: ({ reason }) => reason, style: "prose" },
  ]);
  return [section("Unparsed answers", listed)];
}
