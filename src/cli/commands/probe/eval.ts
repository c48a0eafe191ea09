import { Command } from "commander";
import { notingBrokenRows } from "../../../analysis/broken-rows";
import { evaluateProbe, type EvaluateOptions } from "../../../analysis/probes/evaluate";
import { UsageError } from "../../../store/errors";
import { buildAnalyserOptions, withAnalyser } from "../../lens-options";
import { claimPage } from "../../page-option";
import { showProgress } from "../../terminal";
import { byOption, type CommonOptions, createReportJudge, judgeOption, openSets, withCommonOptions } from "./options";
import { showResult } from "./show-result";

const command = new Command("eval")
  .description("report on a probe's scores for labelled traces, beside its controls")
  .argument("<probe>", "a probe's file, or a bundled probe's name")
  .addOption(byOption())
  .addOption(judgeOption());

export const evalCommand = withCommonOptions(command).action(
  async (probe: string, file: string, more: string[], options: CommonOptions & EvaluateOptions) => {
    if (options.probe) throw new UsageError('This command tests one probe. For several, use "probe compare".');
    const sets = await openSets([file, ...more], options);
    const page = await claimPage("probe eval", options, sets, { sources: [probe] });
    const judged = await createReportJudge(sets, options);
    await withAnalyser(buildAnalyserOptions({ ...options, probe: [probe] }), async (analyser) => {
      const report = await evaluateProbe(analyser, analyser.probes[0], sets, options, { onProgress: showProgress });
      await showResult({ kind: "report", report: notingBrokenRows(judged(report), sets) }, options, page);
    });
  },
);
