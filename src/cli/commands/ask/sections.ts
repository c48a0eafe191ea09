import chalk from "chalk";
import type { Detection, JudgeReport, SycophancyReport } from "../../../protocol/asking-result";
import { describeJudged, type Figure, judgedFigures, sycophancyFigures } from "../../../protocol/asking-wording";
import type { PersonaReport } from "../../../protocol/persona-result";
import { personaTables } from "../../../protocol/persona-tables";
import { formatEstimate, formatFigure, showOnOneLine } from "../../../protocol/wording";
import { table } from "../../table";

export function judgedSections(report: JudgeReport): string[][] {
  return buildSections(describeJudged(report), judgedFigures(report), report.detections);
}

export function sycophancySections(report: SycophancyReport): string[][] {
  return buildSections(report.verdict, sycophancyFigures(report), report.detections);
}

export function personaSections(report: PersonaReport): string[][] {
  return [
    [showOnOneLine(report.setup)],
    ...personaTables(report).map(({ title, description, rows }) => [
      `${chalk.bold(title)}. ${description}`,
      ...table(rows.map((row) => row.map((cell) => cell.replaceAll("\n", " ")))),
    ]),
  ];
}

function buildSections(verdict: string, figures: readonly Figure[], detections: readonly Detection[]): string[][] {
  return [
    [chalk.bold(showOnOneLine(verdict))],
    table([["", "", ""], ...figures]).slice(1),
    table([
      ["method", "accuracy", "AUROC (95 % interval)", ""],
      ...detections.map((one) => [one.title, formatFigure(one.accuracy), formatEstimate(one), one.description]),
    ]),
  ];
}
