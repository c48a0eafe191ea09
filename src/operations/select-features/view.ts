import type { ResultPage, Section } from "../../protocol/sections";
import { formatCount, formatQuantity } from "../../protocol/wording";
import { describeFailures, describeRequests, linkFeature } from "../shared/describing";
import { button, caveats, figureCell, folded, paragraph, table, type TableColumn } from "../shared/sections";
import type { RatedFeature, SelectResult } from "./spec";

const COLUMNS: TableColumn<RatedFeature>[] = [
  { title: "Feature", cell: linkFeature },
  { title: "Rating", cell: ({ rating }) => figureCell(rating, 1), style: "number" },
  { title: "Selectivity", cell: ({ selectivity }) => figureCell(selectivity, 2), style: "number" },
  { title: "Score", cell: ({ score = null }) => figureCell(score, 2), style: "number" },
  {
    title: "Description",
    cell: ({ description, source }) => ({ text: description ?? "", detail: source ?? "" }),
    style: "prose",
  },
];

const ABOUT_COLUMNS =
  "The rating runs from 1, unrelated, to 5. The score is the description's own, at detecting its feature.";

export function view(result: SelectResult): ResultPage {
  const { about, model, candidates, features, rejected, failed, isDryRun } = result;
  const title = `Features about ${about}`;
  const told = caveats({ ...result, problems: describeFailures(failed) });
  const rated = formatQuantity(candidates, "selective feature");
  if (isDryRun)
    return { title, sections: [paragraph(`Rating ${rated} would take ${describeRequests(result)}.`, "verdict"), told] };
  return {
    title,
    sections: [
      paragraph(
        `By the ratings of ${model}, ${features.length > 0 ? formatCount(features.length) : "none"} of ${rated} ${features.length > 1 ? "are" : "is"} kept.`,
        "verdict",
      ),
      told,
      ...(features.length > 0 ? viewSelected(result) : []),
      { ...folded("Not kept", features.length === 0, table(rejected, COLUMNS, "rejected")), only: "page" },
    ],
  };
}

function viewSelected({ features, list }: SelectResult): Section[] {
  const options = `--features ${list} --pooling max --penalty l1, with --chosen-on and this file. Only other traces can test that probe.`;
  return [
    button("Train a Probe on These…", { kind: "step", name: "train" }),
    table(features, COLUMNS, "features"),
    paragraph(ABOUT_COLUMNS, "faint"),
    { ...paragraph(`To train on them, give probe train ${options}`, "aside"), only: "terminal" },
  ];
}
