import type { ResultPage } from "../../protocol/sections";
import { describeSize, formatFigure } from "../../protocol/wording";
import { withFeatureColumns } from "../shared/features";
import { caveats, figureCell, paragraph, percentCell, table } from "../shared/sections";
import type { RankResult } from "./spec";

const COLUMNS = withFeatureColumns<RankResult["features"][number]>(
  { title: "r", cell: ({ correlation }) => figureCell(correlation, 2), style: "number" },
  { title: "p", cell: ({ p, holds }) => ({ text: `${formatFigure(p)}${holds ? " *" : ""}`, value: p }) },
  { title: "AUROC", cell: ({ auroc }) => figureCell(auroc), style: "number" },
  { title: "positives", cell: ({ positiveRate }) => percentCell(positiveRate), style: "number" },
  { title: "negatives", cell: ({ negativeRate }) => percentCell(negativeRate), style: "number" },
);

const NEXT_STEP = "To train on some of these, give probe train --features LIST with --chosen-on and this file.";

export function view(ranking: RankResult): ResultPage {
  const { sets, verdict, features, isLocked } = ranking;
  return {
    title: `Features of ${sets[0]} by label`,
    sections: [
      paragraph(`${sets[0]}: ${describeSize(ranking)}`, "faint"),
      paragraph(verdict, "verdict"),
      table(features, COLUMNS, "features"),
      caveats(ranking),
      ...(isLocked || features.length === 0 ? [] : [paragraph(NEXT_STEP, "aside")]),
    ],
  };
}
