import { showBriefly } from "../../analysis/wording";
import type { ResultPage } from "../../protocol/sections";
import { formatDescription } from "../shared/features";
import { figureCell, paragraph, table, type TableColumn } from "../shared/sections";
import type { Match } from "./spec";

const SIMILARITY: TableColumn<Match> = {
  title: "match",
  cell: ({ similarity }) => (similarity === undefined ? "words" : figureCell(similarity, 2)),
};

const DESCRIPTION: TableColumn<Match> = {
  title: "description",
  cell: ({ foundIn, ...match }) => ({
    text: formatDescription(match),
    detail: foundIn && showBriefly(`found in ${foundIn.source}: ${foundIn.text}`),
  }),
};

export function view(matches: readonly Match[]): ResultPage {
  const none = paragraph("No feature's description has all of these words.", "aside");
  const columns: TableColumn<Match>[] = [
    { title: "feature", cell: ({ index }) => `#${index}` },
    ...(matches.some(({ similarity }) => similarity !== undefined) ? [SIMILARITY] : []),
    DESCRIPTION,
  ];
  return { title: "Features", sections: [matches.length > 0 ? table(matches, columns) : none] };
}
