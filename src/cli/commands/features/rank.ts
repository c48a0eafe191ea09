import { Command } from "commander";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { rankFeatures } from "../../../analysis/features/rank";
import { describeSize, formatFigure, formatPercent, showOnOneLine } from "../../../protocol/wording";
import { buildAnalyserOptions, withAnalyser } from "../../lens-options";
import { table } from "../../table";
import { note, print, printJson, showProgress } from "../../terminal";
import { openSets } from "../probe/options";
import { tellCaveats } from "../probe/show-result";
import { described, descriptionCell, type FeatureOptions, withFeatureOptions } from "./options";

const command = new Command("rank").description("rank the features by how well they separate the labels");

export const rankCommand = withFeatureOptions(command, "features", 20).action(
  async (file: string, options: FeatureOptions) => {
    const [set] = await openSets([file], options);
    await withAnalyser(buildAnalyserOptions(options), async (analyser) => {
      const { lens } = analyser;
      const input = { set, count: options.top, workspaceFolder: process.cwd() };
      const ranking = notingBrokenRows(await rankFeatures(analyser, input, { onProgress: showProgress }), [set]);
      const rows = ranking.features.map(({ index, correlation, p, holds, auroc, positiveRate, negativeRate }) => [
        `#${index}`,
        formatFigure(correlation, 2),
        `${formatFigure(p)}${holds ? " *" : ""}`,
        formatFigure(auroc),
        formatPercent(positiveRate),
        formatPercent(negativeRate),
        descriptionCell(lens, index),
      ]);
      if (options.json) printJson({ ...ranking, features: ranking.features.map((one) => described(lens, one)) });
      else {
        const lines = table([["feature", "r", "p", "AUROC", "positives", "negatives", "description"], ...rows]);
        print([showOnOneLine(`${set.name}: ${describeSize(ranking)}`), ranking.verdict, "", ...lines].join("\n"));
      }
      tellCaveats(ranking);
      if (!options.json && !ranking.isLocked && rows.length > 0)
        note("To train on some of these, give probe train --features LIST with --chosen-on and this file.");
    });
  },
);
