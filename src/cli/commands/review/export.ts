import { Command } from "commander";
import { showOnOneLine } from "../../../protocol/wording";
import { describeExport, saveExport } from "../../../review/export/save";
import { approveIfForced, type ForceOptions, forceOption } from "../../force-option";
import { note, print, printJson, problem } from "../../terminal";
import { type TraceOptions, withFileOptions } from "../../trace-options";
import { reviewedTraces } from "./sources";

const command = new Command("export")
  .description("write the dataset with its settled labels, a list of changes, and a CSV for spreadsheets")
  .requiredOption("--out <file>", "the new trace file; the other two go beside it")
  .addOption(forceOption());

export const exportCommand = withFileOptions(command).action(
  async (file: string, options: TraceOptions & ForceOptions & { out: string }) => {
    const { source, index } = await reviewedTraces(file, options);
    const exported = await saveExport({ source, index, out: options.out, approve: approveIfForced(options) });
    exported.problems.forEach(problem);
    exported.notes.forEach((message) => note(message));
    if (options.json) printJson(exported);
    else print(showOnOneLine(describeExport(exported)));
  },
);
