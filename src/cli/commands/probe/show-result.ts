import chalk from "chalk";
import { formatScore } from "../../../analysis/wording";
import { counted, formatEstimate, formatFigure, showOnOneLine } from "../../../protocol/wording";
import { type Cell, type Control, type HeatMap, type Report } from "../../../protocol/report";
import type { Result } from "../../../protocol/results";
import type { Output } from "../../../store/output";
import { writePage } from "../../page-option";
import { table } from "../../table";
import { note, printJson, printSections, problem } from "../../terminal";
import type { CommonOptions } from "./options";

type ProbeResult = Exclude<Result, { kind: "audit" }>;

const MOST_IDS_NAMED = 40;
const MISTAKES_OF_A_KIND = 3;

/** The result goes to stdout, and the traces that it leaves out and its notes to stderr. */
export async function showResult(
  result: ProbeResult,
  { json }: Pick<CommonOptions, "json">,
  page: Output | undefined,
): Promise<void> {
  const [data, sections] = getContent(result);
  if (json) printJson(data);
  else printSections(sections);
  tellCaveats(data);
  await writePage(result, page);
}

export function tellCaveats(data: Pick<Report, "sets" | "leftOut" | "notes">): void {
  for (const { reason, message, traces } of data.leftOut) {
    const ids = traces
      .slice(0, MOST_IDS_NAMED)
      .map(({ set, id }) => (data.sets.length > 1 ? `${data.sets[set]}:${id}` : id));
    const rest = traces.length > ids.length ? " and more, which --json lists" : "";
    (reason === "unreadable" ? problem : note)(`${message} Ids: ${showOnOneLine(ids.join(", "))}${rest}.`);
  }
  data.notes.forEach((message) => note(message));
}

function getContent(result: ProbeResult): [Pick<Report, "sets" | "leftOut" | "notes">, string[][]] {
  switch (result.kind) {
    case "report":
      return [result.report, reportSections(result.report)];
    case "comparison":
      return [
        result.comparison,
        [[showOnOneLine(result.comparison.setup)], ...result.comparison.maps.map(heatMapLines)],
      ];
  }
}

function describeTraces({ sets, traces, positives, groups }: Report): string {
  return showOnOneLine(
    `${sets.join(", ")}: ${counted(traces, "trace")} in ${counted(groups, "group")}, ${positives} positive`,
  );
}

function controlRow(control: Control): string[] {
  return [
    control.title,
    formatEstimate({ ...control, interval: control.spread ?? control.interval }),
    control.description,
  ];
}

function reportSections(report: Report): string[][] {
  const { accuracy, precision, recall, f1, flagRate, recallAtOnePercent } = report;
  const worst = (["false positive", "false negative"] as const).flatMap((kind) =>
    report.mistakes.filter((mistake) => mistake.kind === kind).slice(0, MISTAKES_OF_A_KIND),
  );
  return [
    [report.verdict, report.judge?.verdict ?? []].flat().map((verdict) => chalk.bold(verdict)),
    [showOnOneLine(`${report.probe}: ${report.setup}`), describeTraces(report)],
    table([
      ["", "AUROC (95 % interval)", ""],
      [
        "probe",
        formatEstimate(report),
        report.kind === "training" ? "Out of fold: the weighted mean of the folds." : "",
      ],
      ...[Object.values(report.controls), report.judge ?? []].flat().map(controlRow),
    ]),
    table([
      ["threshold", "accuracy", "precision", "recall", "F1", "flagged", "recall at 1 % false positives"],
      [
        formatScore(report.threshold),
        ...[accuracy, precision, recall, f1, flagRate, recallAtOnePercent].map((figure) => formatFigure(figure)),
      ],
    ]),
    ...report.breakdowns.map(({ field, slices }) =>
      table([
        [field, "traces", "positive", "flagged", "accuracy", "AUROC"],
        ...slices.map((slice) => [
          slice.value,
          slice.traces,
          slice.positives,
          formatFigure(slice.flagRate),
          formatFigure(slice.accuracy),
          formatEstimate(slice),
        ]),
      ]),
    ),
    table([
      ["worst mistakes", "trace", "from the threshold", ""],
      ...worst.map(({ kind, set, id, margin, opening }) => [
        kind,
        report.sets.length > 1 ? `${report.sets[set]}:${id}` : id,
        formatScore(margin),
        opening,
      ]),
    ]),
  ];
}

function formatCell(cell: Cell | null): string {
  if (!cell) return "–";
  const figure = formatEstimate({ auroc: cell.value, interval: cell.interval ?? null });
  return cell.chance === undefined ? figure : `${figure} (${formatFigure(cell.chance)})`;
}

function heatMapLines({ title, description, rowTitle, columnTitle, rows, columns, cells }: HeatMap): string[] {
  return [
    `${chalk.bold(title)}. ${description}`,
    ...table([
      [`${rowTitle} ↓ ${columnTitle} →`, ...columns],
      ...rows.map((row, at) => [row, ...cells[at].map(formatCell)]),
    ]),
  ];
}
