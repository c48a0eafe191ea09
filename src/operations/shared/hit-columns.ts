import { formatScore } from "../../analysis/wording";
import type { ListedHit } from "../../protocol/hits";
import { formatPercentile, NONE, showOnOneLine } from "../../protocol/wording";
import type { TableColumn } from "./sections";

/** What follows a hit's id in a table. */
export const HIT_COLUMNS: readonly TableColumn<ListedHit>[] = [
  {
    title: "score",
    style: "number",
    width: 8,
    cell: ({ score, flagged }) => ({ text: `${formatScore(score)} ${flagged ? "*" : " "}`, value: score }),
  },
  {
    title: "percentile",
    style: "number",
    cell: ({ percentile }) => ({ text: formatPercentile(percentile), value: percentile }),
  },
  { title: "turn", style: "number", cell: ({ turn }) => turn },
  { title: "passage", style: "prose", cell: ({ passage }) => showOnOneLine(passage ?? NONE) },
];
