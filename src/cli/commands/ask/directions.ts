import path from "node:path";
import { Command, Option } from "commander";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { compareDirections } from "../../../analysis/persona/directions";
import { type Method, METHODS } from "../../../protocol/report";
import { forceOption } from "../../force-option";
import { announcingHost, withLensOptions } from "../../lens-options";
import { claimPage } from "../../page-option";
import { showProgress } from "../../terminal";
import { getLenses, type VersusOptions, withVersusOptions } from "../probe/compare";
import { type CommonOptions, htmlOption, layersOption, openSets } from "../probe/options";
import { showResult } from "../probe/show-result";

interface Options extends CommonOptions, VersusOptions {
  readonly layers?: number[];
  readonly method?: Method;
}

const command = new Command("directions")
  .description("give the cosines and transfer of the harm and self-assessment directions of a persona run")
  .argument("<folder>", 'the --out of "ask persona"')
  .addOption(layersOption("every 8th"))
  .addOption(new Option("--method <name>", "by default the difference of means").choices(METHODS))
  .option("--json", "print the result as JSON")
  .addOption(htmlOption())
  .addOption(forceOption());

export const directionsCommand = withLensOptions(withVersusOptions(command)).action(
  async (folder: string, options: Options) => {
    const openSet = async (file: string) => (await openSets([file], {}))[0];
    const page = await claimPage("ask directions", options, [], { sources: [path.resolve(folder)] });
    const input = { ...options, folder, openSet, lenses: getLenses(options) };
    const { comparison, sets } = await compareDirections(input, announcingHost(), { onProgress: showProgress });
    await showResult({ kind: "comparison", comparison: notingBrokenRows(comparison, sets) }, options, page);
  },
);
