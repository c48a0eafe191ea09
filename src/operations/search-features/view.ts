import type { ResultPage } from "../../protocol/sections";
import { withFeatureColumns } from "../shared/features";
import { figureCell, paragraph, table, type TableColumn } from "../shared/sections";
import type { Matches } from "./spec";

const SIMILARITY: TableColumn<Matches[number]> = {
  title: "match",
  cell: ({ similarity }) => (similarity === undefined ? "words" : figureCell(similarity, 2)),
};

export function view(matches: Matches): ResultPage {
  const none = paragraph("No feature's description has all of these words.", "aside");
  const columns = matches.some(({ similarity }) => similarity !== undefined)
    ? withFeatureColumns(SIMILARITY)
    : withFeatureColumns();
  return { title: "Features", sections: [matches.length > 0 ? table(matches, columns) : none] };
}
