import { formatScore } from "../../analysis/wording";
import type { Curve } from "../../probes/curve";
import type { ResultPage, Section } from "../../protocol/sections";
import { NONE } from "../../protocol/wording";
import { paragraph, table, type TableColumn } from "../shared/sections";
import type { ScoreRow, ScoreSummary } from "./spec";

const SCORE_WIDTH = 10;

export function viewRow(row: ScoreRow, leading: readonly TableColumn<ScoreRow>[], curves: readonly Curve[]): Section[] {
  const scores = curves.map(({ probe, score, isFlagged }): TableColumn<ScoreRow> => ({
    title: probe.name,
    style: "number",
    width: SCORE_WIDTH,
    cell: () => ({ text: `${score === null ? NONE : formatScore(score)} ${isFlagged ? "*" : " "}`, value: score }),
  }));
  return [table([row], [...leading, ...scores], "scores")];
}

export function view({ evidence }: ScoreSummary): ResultPage {
  const lines = evidence.length > 0 ? ["* is above the probe's threshold.", ...evidence] : [];
  return { title: "Scores", sections: lines.map((line) => paragraph(line, "aside")) };
}
