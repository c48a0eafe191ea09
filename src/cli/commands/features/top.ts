import chalk from "chalk";
import { Command } from "commander";
import { requireSae } from "../../../analysis/features/index-features";
import { strongestFeatures } from "../../../analysis/inspection";
import { formatActivation, showOnOneLine } from "../../../protocol/wording";
import { analysed } from "../../analysed";
import { buildAnalyserOptions, withAnalyser } from "../../lens-options";
import { table } from "../../table";
import { drained, print, printJson } from "../../terminal";
import { chosenTraces } from "../../trace-options";
import { described, descriptionCell, type FeatureOptions, withFeatureOptions } from "./options";

const command = new Command("top").description("list each trace's strongest features");

export const topCommand = withFeatureOptions(command, "features", 10).action(
  async (file: string, options: FeatureOptions) => {
    const traces = await chosenTraces(file, options);
    await withAnalyser(buildAnalyserOptions(options), async (analyser) => {
      const { lens } = analyser;
      requireSae(lens);
      for await (const [{ id, label }, analysis] of analysed(analyser, traces)) {
        const features = strongestFeatures(analysis, options.top).map((peak) => ({
          ...peak,
          token: analysis.getText(peak.position),
        }));
        const rows = features.map(({ index, activation, token, count }) => [
          `#${index}`,
          formatActivation(activation),
          `"${token}"`,
          count,
          descriptionCell(lens, index),
        ]);
        if (options.json) printJson({ id, label, features: features.map((feature) => described(lens, feature)) });
        else {
          const lines = table([["feature", "peak", "on", "tokens", "description"], ...rows]);
          print([chalk.bold(showOnOneLine(`Trace ${id}`)), ...lines, ""].join("\n"));
        }
        await drained();
      }
    });
  },
);
