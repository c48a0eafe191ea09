import type { ResultPage } from "../../protocol/sections";
import { formatFigure, formatQuantity } from "../../protocol/wording";
import { CONVINCING_SCORE } from "../../sae/descriptions/descriptions";
import { mean } from "../../stats/summary";
import { describeFailures, describeRequests, linkFeature, listIndices } from "../shared/describing";
import { caveats, figureCell, paragraph, table } from "../shared/sections";
import type { DescribeResult } from "./spec";

const ABOUT_SCORES =
  "The score is the model's balanced accuracy at telling, from the description alone, in which held-out passages the feature fires. Chance is 0.5.";

export function view(result: DescribeResult): ResultPage {
  const { sets, features, failed, output, isDryRun, due } = result;
  const title = `Descriptions from ${sets[0]}`;
  const told = caveats({ notes: listNotes(result), problems: describeFailures(failed) });
  if (isDryRun)
    return {
      title,
      sections: [
        paragraph(`Describing ${formatQuantity(due, "feature")} would take ${describeRequests(result)}.`, "verdict"),
        told,
      ],
    };
  const listed = table(
    features,
    [
      { title: "Feature", cell: linkFeature },
      { title: "Score", cell: ({ score }) => figureCell(score, 2), style: "number" },
      { title: "Description", cell: ({ description }) => description, style: "prose" },
    ],
    "descriptions",
  );
  const footer = features.length > 0 ? [paragraph(`${ABOUT_SCORES} They are kept in ${output}.`, "faint")] : [];
  return { title, sections: [paragraph(summarise(result), "verdict"), told, listed, ...footer] };
}

function summarise({ model, features }: DescribeResult): string {
  const scores = features.flatMap(({ score }) => score ?? []);
  const scored = scores.length > 0 ? `, with a mean detection score of ${formatFigure(mean(scores), 2)}` : "";
  return `${model} has described ${formatQuantity(features.length, "feature")}${scored}.`;
}

function listNotes({ features, silent, sets, notes }: DescribeResult): string[] {
  const recalled = features.filter(({ isNew }) => !isNew).length;
  const unscored = features.filter(({ score }) => score === null).map(({ index }) => index);
  const weak = features.filter(({ score }) => score !== null && score < CONVINCING_SCORE).length;
  return [
    recalled > 0 && `Kept from an earlier run with this model: ${formatQuantity(recalled, "description")}.`,
    silent.length > 0 && `Not described, for firing nowhere in ${sets[0]}: ${listIndices(silent)}.`,
    unscored.length > 0 && `Not scored, for too few traces with and without the feature: ${listIndices(unscored)}.`,
    weak > 0 &&
      `Scores under ${CONVINCING_SCORE}, which a guess may reach: ${formatQuantity(weak, "description")}. A larger model may do better.`,
    ...notes,
  ].filter((note) => note !== false);
}
