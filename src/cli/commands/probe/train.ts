import path from "node:path";
import { Command, Option } from "commander";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { UNTESTABLE } from "../../../analysis/features/chosen-on";
import { claimTrainedProbe, listTraceFiles } from "../../../analysis/outputs";
import { lensForLayers } from "../../../analysis/probes/layers";
import { chooseLayer } from "../../../analysis/probes/sweep";
import { crossValidate, trainOnChosenFeatures, type TrainOptions } from "../../../analysis/probes/train";
import { loadSetup } from "../../../analysis/setup";
import { checkProbePath, PROBE_SUFFIX, writeProbe } from "../../../probes/probe-file";
import type { Report } from "../../../protocol/report";
import { UsageError } from "../../../store/errors";
import { ENCODING_HELP, parseEncoding } from "../../encoding-option";
import { approveIfForced } from "../../force-option";
import { buildAnalyserOptions, announcingHost, DOWNLOADS, withAnalyser } from "../../lens-options";
import { claimPage } from "../../page-option";
import { note, showProgress } from "../../terminal";
import { collect } from "../../trace-options";
import {
  byOption,
  type CommonOptions,
  createReportJudge,
  judgeOption,
  layersOption,
  methodOption,
  openSets,
  wholeNumbers,
  withCommonOptions,
  withScoringOptions,
} from "./options";
import { showResult } from "./show-result";

interface Options extends CommonOptions, Partial<TrainOptions> {
  readonly out?: string;
  readonly save: boolean;
  readonly chosenOn?: string[];
  readonly layers?: number[];
}

const features = (choice: string) => (choice === "selective" || choice === "all" ? choice : wholeNumbers(choice));

type Encodings = Pick<Options, "encoding" | "textEncoding">;

/** The one option names the encoding of the features and that of the files. */
const addEncoding = (name: string, earlier?: Encodings): Encodings =>
  name === "shifted" ? { ...earlier, encoding: name } : { ...earlier, textEncoding: parseEncoding(name) };

const command = new Command("train")
  .description("train a probe, and report on it out of fold, beside its controls")
  .option("--out <file>", `where to write the probe: NAME${PROBE_SUFFIX}`)
  .addOption(new Option("--no-save", "only cross-validate, which is allowed inside a locked set").conflicts("out"))
  .option("--name <name>", "by default, the NAME of its file")
  .option("--description <text>", "what a high score means")
  .addOption(methodOption())
  .addOption(
    new Option("--input <kind>", "the activations (the default), or the SAE's features").choices([
      "residual",
      "features",
    ]),
  )
  .option("--features <choice>", "selective (the default), all, or a list such as 3,17,205", features)
  .option("--chosen-on <file>", "the traces on which a list of features was chosen (repeatable)", collect)
  .option(
    "--encoding <name>",
    `shifted reads a JumpReLU SAE as relu(pre − threshold); any other is ${ENCODING_HELP} (repeatable)`,
    addEncoding,
  )
  .option("--c <number>", "the inverse of the L2 penalty; by default chosen in the inner folds", Number)
  .addOption(layersOption("the lens's hook. The best is chosen, inside the folds for the report").conflicts("hook"))
  .addOption(byOption())
  .addOption(judgeOption());

export const trainCommand = withCommonOptions(withScoringOptions(command)).action(
  async (
    file: string,
    more: string[],
    { encoding, ...given }: Omit<Options, "encoding"> & { encoding?: Encodings },
  ) => {
    const options: Options = { ...given, ...encoding };
    const { out, save } = options;
    if (save && out === undefined)
      throw new UsageError(`Say where to write the probe with --out NAME${PROBE_SUFFIX}, or give --no-save.`);
    if (out !== undefined) checkProbePath(out);
    const name = options.name ?? path.basename(out ?? "cross-validation", PROBE_SUFFIX);
    if (options.chosenOn && !Array.isArray(options.features))
      throw new UsageError("--chosen-on says where a list of --features came from. Give that list, or leave it out.");
    const whole = { ...options, trace: undefined, limit: undefined };
    const chosenOn = options.chosenOn && { sets: await openSets(options.chosenOn, whole), traces: [] };
    const sets = await openSets([file, ...more], options);
    const judged = await createReportJudge(sets, options);
    const page = await claimPage("probe train", options, sets);
    const show = (report: Report) =>
      showResult({ kind: "report", report: notingBrokenRows(judged(report), sets) }, options, page);
    const task = { onProgress: showProgress };
    const lens = buildAnalyserOptions(options);
    const inputs = listTraceFiles([...(options.probe ?? []), ...(options.chosenOn ?? []), options.judge]);
    const permission = { approve: approveIfForced(options), inputs };
    const parts = async () =>
      options.layers ? lensForLayers(lens, DOWNLOADS) : (await loadSetup(lens, DOWNLOADS)).lens;
    const output = out === undefined ? undefined : await claimTrainedProbe(out, await parts(), sets, permission);
    const purpose = out === undefined ? "cross-validation" : "probe";
    const layerChoice =
      options.layers && (await chooseLayer(lens, sets, { ...options, purpose }, announcingHost(), task));
    const asked = { ...options, name, chosenOn, layerChoice, workspaceFolder: process.cwd() };
    await withAnalyser(layerChoice?.lens ?? lens, async (analyser) => {
      if (!output) return show(await crossValidate(analyser, sets, asked, task));
      const { probe, report } = await trainOnChosenFeatures(analyser, sets, asked, task);
      await writeProbe(output, probe);
      if (report) await show(report);
      else note(UNTESTABLE);
      note(`Wrote the probe to ${output.file}.`);
    });
  },
);
