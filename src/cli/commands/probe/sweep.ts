import { Command } from "commander";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { sweepLayers, type SweepOptions } from "../../../analysis/probes/sweep";
import { buildAnalyserOptions, announcingHost } from "../../lens-options";
import { claimPage } from "../../page-option";
import { showProgress } from "../../terminal";
import { type CommonOptions, layersOption, openSets, withCommonOptions, withScoringOptions } from "./options";
import { showResult } from "./show-result";

const command = new Command("sweep")
  .description("give both methods' AUROC by layer, from one pass of the model")
  .addOption(layersOption("up to 12, evenly spaced"));

export const sweepCommand = withCommonOptions(withScoringOptions(command)).action(
  async (file: string, more: string[], options: CommonOptions & SweepOptions) => {
    const sets = await openSets([file, ...more], options);
    const page = await claimPage("probe sweep", options, sets);
    const sweep = await sweepLayers(buildAnalyserOptions(options), sets, options, announcingHost(), {
      onProgress: showProgress,
    });
    await showResult({ kind: "sweep", sweep: notingBrokenRows(sweep, sets) }, options, page);
  },
);
