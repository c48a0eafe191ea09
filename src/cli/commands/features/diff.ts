import chalk from "chalk";
import { Command } from "commander";
import { strongerIn } from "../../../analysis/features/differences";
import { requireSae } from "../../../analysis/features/index-features";
import { formatActivation, showOnOneLine } from "../../../protocol/wording";
import { UsageError } from "../../../store/errors";
import { analysed } from "../../analysed";
import { buildAnalyserOptions, withAnalyser } from "../../lens-options";
import { table } from "../../table";
import { print, printJson } from "../../terminal";
import { chosenTraces } from "../../trace-options";
import { described, descriptionCell, type FeatureOptions, withFeatureOptions } from "./options";

const command = new Command("diff").description("list the features whose peaks differ most between two traces");

export const diffCommand = withFeatureOptions(command, "features for each trace", 10).action(
  async (file: string, options: FeatureOptions) => {
    const traces = await chosenTraces(file, options);
    // An id that the file lacks has been named already.
    if (traces.length < 2 && new Set(options.trace).size === 2 && options.limit === undefined) return;
    if (traces.length !== 2) throw new UsageError("Name two different traces, each with --trace.");
    await withAnalyser(buildAnalyserOptions(options), async (analyser) => {
      const { lens } = analyser;
      requireSae(lens);
      const pair = [];
      for await (const read of analysed(analyser, traces)) pair.push(read);
      if (pair.length < 2) return;
      for (const [[{ id }, analysis], [{ id: other }, otherAnalysis]] of [pair, pair.toReversed()]) {
        const features = strongerIn(analysis, otherAnalysis, options.top);
        const rows = features.map(({ index, activation, otherActivation, token }) => [
          `#${index}`,
          ...[activation, otherActivation].map(formatActivation),
          `"${token}"`,
          descriptionCell(lens, index),
        ]);
        if (options.json) printJson({ id, other, features: features.map((feature) => described(lens, feature)) });
        else {
          const lines = table([["feature", "peak", `in ${other}`, "on", "description"], ...rows]);
          print([chalk.bold(showOnOneLine(`Stronger in trace ${id}`)), ...lines, ""].join("\n"));
        }
      }
    });
  },
);
