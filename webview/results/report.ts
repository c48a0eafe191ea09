import { type Breakdown, CONTROLS, type Mistake, type Report } from "../../src/protocol/report";
import {
  describeSize,
  formatCount,
  formatEstimate,
  formatFigure,
  formatInterval,
  formatPercent,
} from "../../src/protocol/wording";
import { element } from "../element";
import { signed } from "../format";
import { renderCaveats, disclosure, type Editor, faint, section, table, renderTiles, traceLink } from "../parts";
import { controlsChart, histogramChart, rocChart } from "./report-charts";

export function renderReport(report: Report, editor?: Editor): HTMLElement[] {
  const { verdict, contrast, roc, histogram, breakdowns } = report;
  const isHeldOut = report.kind === "training";
  const charts = [...(roc.length > 0 ? [rocChart(report)] : []), histogramChart(histogram)];
  const slices = [
    ...breakdowns.map((breakdown, index) => renderBreakdown(breakdown, index === 0)),
    ...(editor ? [editor.button("Break Down by a Field…", { kind: "break down" })] : []),
  ];
  return [
    element("p", { class: `verdict ${contrast?.outcome ?? ""}` }, verdict),
    faint(`${report.sets.join(", ")}: ${describeSize(report)}. ${report.setup}`),
    renderCaveats(report, editor),
    section(isHeldOut ? "Figures, out of fold" : "Figures", renderFigures(report)),
    section(
      "The probe and its controls",
      ...(report.auroc === null ? [] : [controlsChart(report)]),
      renderControls(report),
      ...(report.judge ? [element("p", { class: "verdict" }, report.judge.verdict)] : []),
      ...(editor ? [editor.button("Compare with a Judge…", { kind: "add judge" })] : []),
    ),
    section("Scores", element("div", { class: "charts" }, ...charts)),
    ...(slices.length > 0 ? [section("Breakdown", ...slices)] : []),
    section("Worst mistakes", ...renderMistakes(report, editor)),
  ];
}

function renderFigures(report: Report): HTMLElement {
  const lack = report.auroc === null ? "needs both classes" : "too few traces for an interval";
  const figures = [
    ["AUROC", formatFigure(report.auroc), report.interval ? formatInterval(report.interval) : lack],
    ["Accuracy", formatPercent(report.accuracy)],
    ["Precision", formatPercent(report.precision)],
    ["Recall", formatPercent(report.recall)],
    ["F1", formatFigure(report.f1)],
    [
      "Recall at 1 % false positives",
      formatPercent(report.recallAtOnePercent),
      report.recallAtOnePercent === null ? "needs 300 negatives" : "",
    ],
    ["Flagged", formatPercent(report.flagRate), `threshold ${signed(report.threshold)}`],
  ];
  return renderTiles(figures);
}

function renderControls({ controls, judge }: Report): HTMLElement {
  return table(
    [...CONTROLS.map((name) => controls[name]), ...(judge ? [judge] : [])],
    [
      { title: "Control", cell: ({ title }) => title },
      { title: "AUROC", cell: ({ auroc }) => formatFigure(auroc), style: "number" },
      { title: "What it is", cell: ({ description }) => description, style: "prose" },
    ],
  );
}

function renderBreakdown({ field, slices }: Breakdown, isOpen: boolean): HTMLElement {
  const rows = table(slices, [
    { title: field, cell: ({ value }) => value },
    { title: "Traces", cell: ({ traces }) => formatCount(traces), style: "number" },
    { title: "Positive", cell: ({ positives }) => formatCount(positives), style: "number" },
    { title: "Flagged", cell: ({ flagRate }) => formatPercent(flagRate), style: "number" },
    { title: "Accuracy", cell: ({ accuracy }) => formatPercent(accuracy), style: "number" },
    { title: "AUROC (95 % interval)", cell: formatEstimate, style: "number" },
  ]);
  const breakdown = disclosure(`By ${field}`, isOpen, rows);
  breakdown.dataset.field = field;
  return breakdown;
}

const MISTAKES = {
  "false positive": "Flagged, but labelled negative",
  "false negative": "Not flagged, but labelled positive",
} satisfies Record<Mistake["kind"], string>;

function renderMistakes({ mistakes, sets, kind }: Report, editor?: Editor): HTMLElement[] {
  if (mistakes.length === 0) return [faint("Every trace is on the right side of the threshold.")];
  const tables = Object.entries(MISTAKES).flatMap(([which, title]) => {
    const rows = mistakes.filter((mistake) => mistake.kind === which);
    if (rows.length === 0) return [];
    const listed = table(rows, [
      { title: "Trace", cell: (mistake) => traceLink(mistake, sets, editor) },
      { title: "Past the threshold", cell: ({ margin }) => signed(margin), style: "number" },
      { title: "First words", cell: ({ opening }) => opening, style: "prose" },
    ]);
    return [element("h3", {}, title), listed];
  });
  const remark = "Each was scored by a probe that had not seen it. A probe trained on all traces scores it otherwise.";
  return kind === "training" ? [faint(remark), ...tables] : tables;
}
