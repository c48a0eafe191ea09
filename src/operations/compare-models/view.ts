import type { Place } from "../../analysis/predictions/differences";
import type { ResultPage, RichCell } from "../../protocol/sections";
import { formatFigure, formatQuantity, showOnOneLine } from "../../protocol/wording";
import { withFeatureColumns } from "../shared/features";
import { caveats, figureCell, group, paragraph, table } from "../shared/sections";
import type { ModelComparison, ShownPlace } from "./spec";

const MEASURES = { kl: "KL", distance: "distance" };

export function view(result: ModelComparison): ResultPage {
  const { model, versus, hook, by, traces, tokens, kl, distance, passages, features, notes, precision } = result;
  const passageTable = table(
    passages,
    [
      { title: "trace", cell: (passage) => linkPlace(passage) },
      { title: "KL", cell: (passage) => figureCell(passage.kl), style: "number" },
      { title: "distance", cell: (passage) => figureCell(passage.distance, 2), style: "number" },
      { title: "passage", cell: ({ text }) => showOnOneLine(text.trim()), style: "prose" },
      {
        title: "differs most at",
        cell: ({ peak: { text, likeliest, otherLikeliest } }) => ({
          text: quote(text),
          detail: likeliest === otherLikeliest ? undefined : `expected ${quote(likeliest)} → ${quote(otherLikeliest)}`,
        }),
      },
    ],
    "passages",
  );
  const featureColumns = withFeatureColumns<(typeof features)[number]>(
    { title: "before", cell: ({ mean }) => figureCell(mean), style: "number" },
    { title: "after", cell: ({ otherMean }) => figureCell(otherMean), style: "number" },
    { title: "most in", cell: ({ example, index }) => linkPlace(example, index) },
    { title: "on", cell: ({ example }) => quote(example.text) },
  );
  const rounding = "At fast precision, rounding alone adds to these differences.";
  return {
    title: "Two Models Compared",
    sections: [
      paragraph(`From ${model} to ${versus}`, "verdict"),
      {
        kind: "figures",
        figures: [
          [
            "Mean KL",
            formatFigure(kl),
            `nats, over ${formatQuantity(tokens, "token")} of ${formatQuantity(traces, "trace")}`,
          ],
          ["Mean distance", formatFigure(distance, 2), `at ${hook}`],
        ],
      },
      caveats({ notes: precision === "fast" ? [...notes, rounding] : notes }),
      group(`Passages with the highest mean ${MEASURES[by]}`, passageTable),
      group("Features whose mean activation changes most", table(features, featureColumns, "features")),
    ],
  };
}

function quote(text: string): string {
  return `"${showOnOneLine(text)}"`;
}

function linkPlace({ id, turn, start, end }: Place, feature?: number): RichCell {
  const argument: ShownPlace = { id, turn, start, end, feature };
  return { text: id, action: { kind: "step", name: "show place", argument, isLink: true } };
}
