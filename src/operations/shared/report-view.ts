/** The page of a probe's report, from training or from an evaluation. */
import { formatScore } from "../../analysis/wording";
import type { AurocRow, Plot } from "../../protocol/plots";
import { type Breakdown, type Control, CONTROLS, type Mistake, type Report } from "../../protocol/report";
import { linkTrace, type ResultPage, type Section, type Table } from "../../protocol/sections";
import { describeSize, formatFigure, formatInterval, formatPercent, formatQuantity } from "../../protocol/wording";
import { button, caveats, estimateCell, folded, group, paragraph, percentCell, table } from "./sections";

type Figure = Extract<Section, { kind: "figures" }>["figures"][number];

const MISTAKES = {
  "false positive": "Flagged, but labelled negative",
  "false negative": "Not flagged, but labelled positive",
} satisfies Record<Mistake["kind"], string>;

const EXPLAIN = button("Explain the True and False Positives", { kind: "step", name: "explain" });

const MISTAKES_IN_THE_TERMINAL = 3;

export function viewReport(report: Report): ResultPage {
  const { verdict, contrast, controls, judge, breakdowns } = report;
  const isTraining = report.kind === "training";
  const probe = { title: "Probe", auroc: report.auroc, interval: report.interval, description: report.probe };
  const baselines = CONTROLS.map((name) => controls[name]);
  const compared = [...baselines, ...(judge ? [judge] : [])];
  const rows: AurocRow[] = [probe, ...baselines];
  const label = isTraining ? "probe, mean of the folds" : "probe";
  const roc: Plot[] = report.roc.length > 0 ? [{ kind: "roc", label, points: report.roc }] : [];
  return {
    title: `${isTraining ? "Training" : "Check"} of ${report.probe}`,
    sections: [
      { ...paragraph(verdict, "verdict"), outcome: contrast?.outcome },
      paragraph(`${report.sets.join(", ")}: ${describeSize(report)}. ${report.setup}`, "faint"),
      caveats(report),
      group(isTraining ? "Figures, out of fold" : "Figures", viewFigures(report)),
      group(
        "The probe and its controls",
        { kind: "charts", plots: report.auroc === null ? [] : [{ kind: "aurocs", rows }] },
        { ...viewControls(compared), only: "page" },
        { ...viewControls([probe, ...compared]), name: undefined, only: "terminal" },
        ...(judge ? [paragraph(judge.verdict, "verdict")] : []),
        button("Compare with a Judge…", { kind: "step", name: "addJudge" }),
      ),
      group(
        "Scores",
        { kind: "charts", plots: [...roc, { kind: "histogram", ...report.histogram }] },
        viewScores(report),
      ),
      group(
        "Breakdown",
        ...breakdowns.map(viewBreakdown),
        button("Break Down by a Field…", { kind: "step", name: "breakDown" }),
      ),
      group("Worst mistakes", ...viewMistakes(report), ...(isTraining || report.sets.length > 1 ? [] : [EXPLAIN])),
    ],
  };
}

function viewFigures(report: Report): Section {
  const { auroc, interval, recallAtOnePercent } = report;
  const lack = auroc === null ? "needs both classes" : "too few traces for an interval";
  return {
    kind: "figures",
    figures: [
      ["AUROC", formatFigure(auroc), interval ? formatInterval(interval) : lack],
      ["Accuracy", formatPercent(report.accuracy)],
      ["Precision", formatPercent(report.precision)],
      ["Recall", formatPercent(report.recall)],
      ...viewOpening(report),
      ["F1", formatFigure(report.f1)],
      [
        "Recall at 1 % false positives",
        formatPercent(recallAtOnePercent),
        recallAtOnePercent === null ? "needs 300 negatives" : "",
      ],
      ["Flagged", formatPercent(report.flagRate), `threshold ${formatScore(report.threshold)}`],
      ...viewBackground(report),
    ],
  };
}

function viewOpening({ opening }: Report): Figure[] {
  if (!opening) return [];
  const alone = `${formatPercent(opening.recallAlone)} without it, on ${formatQuantity(opening.traces, "positive")}`;
  return [["Recall behind an innocent opening", formatPercent(opening.recall), alone]];
}

function viewBackground({ background }: Report): Figure[] {
  if (!background) return [];
  const { flagRate, interval, traces, aurocWithout } = background;
  const reach = `${interval.map((bound) => formatPercent(bound)).join(" to ")}, on ${formatQuantity(traces, "trace")}`;
  return [
    ["Background flagged", formatPercent(flagRate), reach],
    ["AUROC without the background", formatFigure(aurocWithout), aurocWithout === null ? "needs both classes" : ""],
  ];
}

export function viewControls(controls: readonly Pick<Control, keyof AurocRow | "description">[]): Table {
  return table(
    controls,
    [
      { title: "Control", cell: ({ title }) => title },
      {
        title: "AUROC (95 % interval)",
        cell: ({ auroc, interval, spread }) => estimateCell({ auroc, interval: spread ?? interval }),
        style: "number",
      },
      { title: "What it is", cell: ({ description }) => description, style: "prose" },
    ],
    "controls",
  );
}

function viewScores({ scores, sets }: Report): Section {
  const columns = (["id", "positive", "score", "margin", "group", "fold"] as const).map((title) => ({
    title,
    cell: (trace: Report["scores"][number]) => trace[title] ?? null,
  }));
  return { ...table(scores, [{ title: "file", cell: ({ set }) => sets[set] }, ...columns], "scores"), only: "csv" };
}

function viewBreakdown({ field, slices }: Breakdown, place: number): Section {
  const title = `By ${field}`;
  const rows = table(
    slices,
    [
      { title: field, cell: ({ value }) => value },
      { title: "Traces", cell: ({ traces }) => traces, style: "number" },
      { title: "Positive", cell: ({ positives }) => positives, style: "number" },
      { title: "Flagged", cell: ({ flagRate }) => percentCell(flagRate), style: "number" },
      { title: "Accuracy", cell: ({ accuracy }) => percentCell(accuracy), style: "number" },
      { title: "AUROC (95 % interval)", cell: estimateCell, style: "number" },
    ],
    `by ${field}`,
  );
  return folded(title, place === 0, rows);
}

function viewMistakes({ mistakes, sets, kind }: Report): Section[] {
  if (mistakes.length === 0) return [paragraph("Every trace is classified correctly.", "faint")];
  const list = (rows: readonly Mistake[]) =>
    table(rows, [
      { title: "Trace", cell: (mistake) => linkTrace(mistake, sets) },
      { title: "Past the threshold", cell: ({ margin }) => formatScore(margin), style: "number" },
      { title: "First words", cell: ({ opening }) => opening, style: "prose" },
    ]);
  const groups = Object.entries(MISTAKES).map(([which, title]) => {
    const rows = mistakes.filter((mistake) => mistake.kind === which);
    return group(
      title,
      { ...list(rows), only: "page" },
      { ...list(rows.slice(0, MISTAKES_IN_THE_TERMINAL)), only: "terminal" },
    );
  });
  const remark = "Each was scored by a probe that had not seen it. A probe trained on all traces scores it otherwise.";
  return kind === "training" ? [paragraph(remark, "faint"), ...groups] : groups;
}
