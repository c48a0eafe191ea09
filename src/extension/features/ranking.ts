/** A ranking by label is shown in the Features view, and has no page. */
import { commands, Uri } from "vscode";
import type { RankInput, RankResult } from "../../operations/rank-features/spec";
import type { ListedFeature, RankedFeature } from "../../protocol/features";
import { describeSize, formatCount, formatFigure, formatPercent } from "../../protocol/wording";
import type { Behaviour } from "../operations/behaviour";

const LISTED = 40;

export type FileRanking = ReturnType<typeof summariseRanking>;

export const ranking: Behaviour<RankInput, RankResult> = {
  start({ list }) {
    if (!list.file) throw new Error("Open a file of labelled traces first.");
    return Promise.resolve({ file: list.file.fsPath, top: LISTED });
  },

  async finish(_, { input, result }) {
    const file = Uri.file(input.file as string).toString();
    await commands.executeCommand("tracescope.showRanking", summariseRanking(file, result));
  },
};

function summariseRanking(file: string, result: RankResult) {
  const { holding, tried, verdict, notes, leftOut, features } = result;
  return {
    file,
    headline: `${formatCount(holding)} of ${formatCount(tried)} hold`,
    summary: describeSize(result),
    verdict,
    notes: [...notes, ...leftOut.map(({ message }) => message)],
    features: features.map(listFeature),
  };
}

function listFeature({
  index,
  correlation,
  p,
  holds,
  auroc,
  positiveRate,
  negativeRate,
}: RankedFeature): ListedFeature {
  const side = correlation > 0 ? "positive" : "negative";
  const detail = [
    `Stronger in ${side} traces: its peak has a correlation of ${formatFigure(correlation, 2)} with the label, at equal length.`,
    `The corrected p is ${formatFigure(p)}${holds ? "." : ", so the best of this many features may do as well by chance."}`,
    `It fires in ${formatPercent(positiveRate)} of positives and ${formatPercent(negativeRate)} of negatives, with AUROC ${formatFigure(auroc)}.`,
  ];
  return {
    index,
    figure: formatFigure(correlation, 2),
    detail: detail.join("\n"),
    side: holds ? side : "chance",
  };
}
