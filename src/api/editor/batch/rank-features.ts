import { notingBrokenRows } from "../../../analysis/broken-rows";
import { rankFeatures as rank } from "../../../analysis/features/rank";
import type { ListedFeature, RankedFeature, RankFeatures } from "../../../protocol/features";
import { describeSize, formatCount, formatFigure, formatPercent } from "../../../protocol/wording";
import type { RequestHandlerFn } from "../context";
import { openSets } from "./sets";
import { withAnalyser } from "../lenses/with-analyser";

const LISTED = 40;

export const rankFeatures: RequestHandlerFn<typeof RankFeatures> = async (context, { uri }, signal) => {
  const sets = await openSets(context.files, { files: [uri] });
  const input = { set: sets[0], count: LISTED, workspaceFolder: context.lens.options.workspaceFolder };
  const found = await withAnalyser(context, signal, (analyser, task) => rank(analyser, input, task));
  const { verdict, notes, leftOut, features, ...ranking } = notingBrokenRows(found, sets);
  context.descriptions.announceChange();
  return {
    headline: `${formatCount(ranking.holding)} of ${formatCount(ranking.tried)} hold`,
    summary: describeSize(ranking),
    verdict,
    notes: [...notes, ...leftOut.map(({ message }) => message)],
    features: features.map(listed),
  };
};

function listed({ index, correlation, p, holds, auroc, positiveRate, negativeRate }: RankedFeature): ListedFeature {
  const side = correlation > 0 ? "positive" : "negative";
  const detail = [
    `Stronger in ${side} traces: its peak has a correlation of ${formatFigure(correlation, 2)} with the label, at equal length.`,
    `The corrected p is ${formatFigure(p)}${holds ? "." : ", so the best of so many features may do this well by chance."}`,
    `It fires in ${formatPercent(positiveRate)} of positives and ${formatPercent(negativeRate)} of negatives, with AUROC ${formatFigure(auroc)}.`,
  ];
  return {
    index,
    figure: formatFigure(correlation, 2),
    detail: detail.join("\n"),
    side: holds ? side : "chance",
  };
}
