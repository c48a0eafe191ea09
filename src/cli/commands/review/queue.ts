import { Command } from "commander";
import { runJob } from "../../../analysis/jobs/run-job";
import { describeAgreement } from "../../../protocol/disputes";
import { counted, formatCount, formatFigure, NONE, showOnOneLine } from "../../../protocol/wording";
import { table } from "../../table";
import { note, printJson, printSections, problem } from "../../terminal";
import { withTraceOptions } from "../../trace-options";
import { gatherSources, type SourceOptions, withSourceOptions } from "./sources";

export const queueCommand = withSourceOptions(withTraceOptions(new Command("queue")))
  .description("rank the traces whose labels a detector, a probe or a rater contradicts")
  .action(async (file: string, options: SourceOptions) => {
    const { problems, ...found } = await runJob("computeDisputes", await gatherSources(file, options));
    const { disputes, sources, agreement, traces } = found;
    problems.forEach(problem);
    if (sources.length === 0) note("There are no votes yet. Name a source with --predictions, --raters or --probe.");
    for (const source of sources) if (source.note) note(`${source.name}: ${source.note}`);
    if (options.json) return printJson(found);
    const sections = [
      table([
        ["id", "label", "reasons"],
        ...disputes.map(({ id, label, reasons }) => [id, label ?? NONE, reasons.join("; ")]),
      ]),
      table([
        ["source", "traces", "objects to", "scored", "AUROC"],
        ...sources.map((one) => [one.name, one.traces, one.objections, one.scored, formatFigure(one.auroc)]),
      ]),
      [
        `${formatCount(disputes.length)} of ${counted(traces, "trace")} disputed.`,
        ...(agreement.traces > 0 ? [showOnOneLine(describeAgreement(agreement))] : []),
      ],
    ];
    printSections(sections);
  });
