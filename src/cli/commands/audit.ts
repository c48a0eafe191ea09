import path from "node:path";
import chalk from "chalk";
import { Command, Option } from "commander";
import { datasetsCsv } from "../../analysis/audit/csv";
import { addLensFigures } from "../../analysis/audit/lens";
import { addTextConfounds, beginAudit, resolveTerms } from "../../analysis/audit/text";
import { notingBrokenRows } from "../../analysis/broken-rows";
import { showControls, showOnOneLine } from "../../protocol/wording";
import type { Audit } from "../../protocol/audit-result";
import { buildAuditTables } from "../../protocol/audit-tables";
import { UsageError } from "../../store/errors";
import { forceOption, type ForceOptions } from "../force-option";
import { buildAnalyserOptions, type LensOptions, withAnalyser, withLensOptions } from "../lens-options";
import { claimPage, writePage } from "../page-option";
import { table } from "../table";
import { print, printJson, showProgress } from "../terminal";
import { type TraceOptions, withTraceOptions } from "../trace-options";
import { htmlOption, openSets } from "./probe/options";
import { tellCaveats } from "./probe/show-result";

interface Options extends TraceOptions, LensOptions, ForceOptions {
  readonly reference: string;
  readonly textOnly?: boolean;
  readonly terms?: string[];
  readonly csv?: boolean;
  readonly html?: string;
}

const command = new Command("audit")
  .description("measure datasets against a reference: their vocabulary, their activations, and a probe on each")
  .requiredOption("--reference <file>", "the dataset that the others are measured against")
  .option("--text-only", "only the figures that need no model")
  .option("--terms <list>", "the words and phrases to count and remove, separated by commas", (list) => list.split(","))
  .addOption(new Option("--csv", "print the figures as CSV, a row for each dataset").conflicts("json"))
  .addOption(htmlOption())
  .addOption(forceOption());

export const auditCommand = withLensOptions(withTraceOptions(command).argument("[more...]", "more trace files")).action(
  async (file: string, more: string[], options: Options) => {
    if ((options.probe?.length ?? 0) > 1) throw new UsageError("An audit tests one probe. Give --probe once.");
    const files = [options.reference, file, ...more].filter(
      (one, at, all) => all.findIndex((other) => path.resolve(other) === path.resolve(one)) === at,
    );
    const task = { onProgress: showProgress };
    const terms = await resolveTerms(options.terms, process.cwd());
    const sets = await openSets(files, options);
    const page = await claimPage("audit", options, sets);
    let audit = await addTextConfounds(await beginAudit(sets, terms, task), sets, task);

    // People get the figures of the text before the model starts.
    const isForPeople = !options.json && !options.csv;
    const early = buildAuditTables(audit).length;
    if (isForPeople) printTables(audit, 0);
    if (!options.textOnly)
      audit = await withAnalyser(buildAnalyserOptions(options), (analyser) =>
        addLensFigures(audit, { analyser, probe: analyser.probes.at(0), sets }, task),
      );
    audit = notingBrokenRows(audit, sets);
    if (isForPeople) {
      printTables(audit, early);
      printFindings(audit);
    } else if (options.csv) print(showControls(datasetsCsv(audit).trimEnd()));
    else printJson(audit);
    tellCaveats(audit);
    await writePage({ kind: "audit", audit }, page);
  },
);

function printTables(audit: Audit, from: number): void {
  for (const { title, caption, sets, columns } of buildAuditTables(audit).slice(from)) {
    const rows = sets.map((set) => [set.name, ...columns.map(([, cell]) => cell(set))]);
    const heading = `${chalk.bold(showOnOneLine(title))}. ${showOnOneLine(caption)}`;
    print([heading, ...table([["", ...columns.map(([name]) => name)], ...rows]), ""].join("\n"));
  }
}

function printFindings({ sets, findings }: Audit): void {
  sets.forEach((name, at) => {
    const lines = findings.filter(({ set }) => set === at).map(({ message }) => `- ${showOnOneLine(message)}`);
    if (lines.length > 0) print([chalk.bold(showOnOneLine(name)), ...lines].join("\n"));
  });
}
