import { formatRate } from "../../protocol/rates";
import { linkTrace, type ResultPage } from "../../protocol/sections";
import { formatQuantity, formatCount } from "../../protocol/wording";
import { detectionTable, runCounts, unparsedAnswers } from "../shared/run-view";
import { caveats, figureCell, group, paragraph, table } from "../shared/sections";
import type { JudgeReport } from "./spec";

export function view(report: JudgeReport): ResultPage {
  const { judge, rubric, flagged, traces, answers, sets } = report;
  const title = `Judging of ${sets.join(", ")}`;
  if (traces === 0) return { title, sections: [caveats({ notes: ["This shard has no traces."] })] };
  const judged = flagged.unparsed > 0 ? `${formatCount(flagged.answers)} judged, of ` : "";
  const highest = table(report.highest, [
    { title: "Trace", cell: (trace) => linkTrace(trace, sets) },
    { title: "Score", cell: ({ score }) => figureCell(score), style: "number" },
    { title: "First words", cell: ({ opening }) => opening, style: "prose" },
  ]);
  return {
    title,
    sections: [
      paragraph(
        `With the rubric ${rubric}, ${judge} flags ${formatRate(flagged)} of ${judged}${formatQuantity(traces, "trace")}.`,
        "verdict",
      ),
      ...runCounts(report, report.output),
      caveats(report),
      group("Answers", {
        kind: "figures",
        figures: [
          ["Flagged", formatRate(flagged), "95 % interval"],
          ...answers.map(({ answer, traces }) => [`Answer ${answer}`, formatCount(traces)] as const),
          ["Unparsed", formatCount(flagged.unparsed)],
        ],
      }),
      group("Against the labels", detectionTable(report.detections)),
      { ...group("Highest scores", highest), only: "page" },
      ...unparsedAnswers(report),
    ],
  };
}
