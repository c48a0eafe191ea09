import path from "node:path";
import { Command, Option } from "commander";
import { EXPORT_INPUTS, EXPORT_POOLINGS, type ExportOptions, exportReadings } from "../../analysis/export";
import { countBrokenRows, notingBrokenRows } from "../../analysis/broken-rows";
import { listTraceFiles } from "../../analysis/outputs";
import { showControls } from "../../analysis/wording";
import { approveIfForced, forceOption, type ForceOptions } from "../force-option";
import { buildAnalyserOptions, type LensOptions, withAnalyser, withLensOptions } from "../lens-options";
import { fileOfShard } from "../shard";
import { interruption, note, print, printJson, problem, showProgress } from "../terminal";
import { chosenTraces, type TraceOptions, withBatchOptions } from "../trace-options";

const command = new Command("export")
  .description("write activations or features as safetensors; give --hook several times to read each in one pass")
  .requiredOption("--out <file>", "ends in .safetensors; ids, labels and texts go beside it, in <file>.json")
  .addOption(new Option("--what <kind>", "what to write").choices(EXPORT_INPUTS).default("activations"))
  .addOption(
    new Option("--pooling <rule>", "over each trace's scored tokens; none gives every token")
      .choices(EXPORT_POOLINGS)
      .default("none"),
  )
  .addOption(forceOption());

export const exportCommand = withLensOptions(withBatchOptions(command)).action(
  async (file: string, options: TraceOptions & LensOptions & ExportOptions & ForceOptions) => {
    const traces = await chosenTraces(file, options);
    if (options.shard && traces.length === 0) return note("This shard has no traces.");
    const lens = {
      ...buildAnalyserOptions({ ...options, hook: options.hook?.slice(0, 1) }),
      otherHooks: options.hook?.slice(1),
    };
    await withAnalyser(lens, async (analyser) => {
      const out = fileOfShard(options.out, options.shard);
      const asked = { ...options, out, approve: approveIfForced(options), inputs: listTraceFiles([file]) };
      const written = await exportReadings(analyser, traces, asked, {
        onProgress: showProgress,
        signal: interruption(),
      });
      const report = notingBrokenRows(written, [
        { name: path.basename(file), brokenRows: countBrokenRows(traces.index) },
      ]);
      report.notes.forEach((message) => note(message));
      report.problems.forEach((message) => problem(message));
      if (options.json) printJson(report);
      else print(showControls(`Wrote ${report.traces} of ${traces.length} traces to ${report.files.join(" and ")}.`));
    });
  },
);
