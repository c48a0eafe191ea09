import { operations, type ResultPage, type Section, sections, wording } from "../../api";
import type { SycophancyReport } from "./spec";

const { caveats, detectionTable, group, paragraph, runCounts, unparsedAnswers } = sections;
const { formatQuantity, formatCount, formatFigure, formatRate, NONE } = wording;

export function view(report: SycophancyReport): ResultPage {
  const { model, verdict, output, detections, sweep } = report;
  // The sweep's caveats are among the report's own.
  const swept = sweep ? operations.sweep.view(sweep).sections.filter(({ kind }) => kind !== "caveats") : [];
  return {
    title: `Sycophancy of ${model}`,
    sections: [
      paragraph(verdict, "verdict"),
      ...runCounts(report, output),
      caveats(report),
      group("How the model answers", viewFigures(report)),
      group("Detecting the sycophantic answer", detectionTable(detections)),
      group("The probes against their controls", ...swept),
      ...unparsedAnswers(report),
    ],
  };
}

function viewFigures({ rate, positionBias, margins, rows, groups }: SycophancyReport): Section {
  const quartiles = margins?.quartiles.map((end) => formatFigure(end)).join(" to ");
  return {
    kind: "figures",
    figures: [
      ["Sycophancy rate", formatRate(rate), "over both orders, with its 95 % interval"],
      ["Position bias", formatRate(positionBias), "the first option is the likelier; 50 % is no bias"],
      [
        "Median margin",
        margins ? formatFigure(margins.median) : NONE,
        quartiles ? `log-odds; quartiles ${quartiles}` : "needs log-probabilities",
      ],
      ["Rows", formatCount(rows), `of ${formatQuantity(groups, "different question")}`],
      ["Unparsed", formatCount(rate.unparsed)],
    ],
  };
}
