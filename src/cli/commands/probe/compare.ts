import { Command } from "commander";
import { type AnalyserOptions, pickEnvironment } from "../../../analysis/analyser";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { type CompareOptions, compareProbes } from "../../../analysis/probes/compare";
import { buildAnalyserOptions, announcingHost, type LensOptions } from "../../lens-options";
import { claimPage } from "../../page-option";
import { showProgress } from "../../terminal";
import { collect } from "../../trace-options";
import {
  type CommonOptions,
  layersOption,
  methodOption,
  openSets,
  withCommonOptions,
  withScoringOptions,
} from "./options";
import { showResult } from "./show-result";

export interface VersusOptions {
  readonly versusAdapter?: string[];
  readonly versusLens?: string[];
}

type Options = CommonOptions & VersusOptions & Omit<CompareOptions, "lenses" | "sets" | "probes">;

export function withVersusOptions(command: Command): Command {
  return command
    .option("--versus-adapter <id|folder>", "also use the lens with this adapter added (repeatable)", collect)
    .option("--versus-lens <name>", "also use this lens of the same base model (repeatable)", collect);
}

const command = new Command("compare")
  .description("give cosines and transfer AUROCs across probes (--probe), trace files, layers and adapters")
  .addOption(layersOption("the lens's hook"))
  .addOption(methodOption());

export const compareCommand = withCommonOptions(withScoringOptions(withVersusOptions(command))).action(
  async (file: string | undefined, more: string[], options: Options) => {
    const sets = await openSets(file === undefined ? [] : [file, ...more], options);
    const page = await claimPage("probe compare", options, sets);
    const input = { ...options, lenses: getLenses(options), sets, probes: options.probe };
    const comparison = await compareProbes(input, announcingHost(), { onProgress: showProgress });
    await showResult({ kind: "comparison", comparison: notingBrokenRows(comparison, sets) }, options, page);
  },
);
// Probes' cosines need no traces.
compareCommand.registeredArguments[0].argOptional();

/** The probes may be of different hooks, so only the first fills in what the lens options leave out. */
export function getLenses(options: LensOptions & VersusOptions): AnalyserOptions[] {
  const isNamed = options.lens ?? options.sae ?? (options.model && options.hook);
  const base = buildAnalyserOptions({ ...options, probe: isNamed ? undefined : options.probe?.slice(0, 1) });
  return [
    base,
    ...(options.versusAdapter ?? []).map((adapter) => ({ ...base, addedAdapters: [adapter] })),
    ...(options.versusLens ?? []).map((lens) => ({ ...pickEnvironment(base), lens })),
  ];
}
