/** What the commands that fit or test probes have in common. */
import path from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { readJudgeScores, withJudge } from "../../../analysis/ask/baseline";
import { countBrokenRows } from "../../../analysis/broken-rows";
import type { TraceSet } from "../../../probes/dataset";
import { POOLINGS } from "../../../probes/probe-file";
import { METHODS, type Report } from "../../../protocol/report";
import { nameAmong } from "../../../store/paths";
import { type Role, ROLES } from "../../../traces/trace";
import { forceOption, type ForceOptions } from "../../force-option";
import { type LensOptions, withLensOptions } from "../../lens-options";
import { chosenTraces, collect, type TraceOptions, wholeNumber, withTraceOptions } from "../../trace-options";

export interface CommonOptions extends TraceOptions, LensOptions, ForceOptions {
  readonly html?: string;
  readonly seed?: number;
  readonly judge?: string;
}

export const wholeNumbers = (list: string) => list.split(",").map((item) => wholeNumber(item.trim()));

function roles(list: string): Role[] {
  return list.split(",").map((name) => {
    const role = ROLES.find((known) => known === name.trim());
    if (!role) throw new InvalidArgumentError(`The roles are ${ROLES.join(", ")}.`);
    return role;
  });
}

/** No trace file ends so, which keeps a slip from overwriting one. */
function htmlFile(file: string): string {
  if (path.extname(file) !== ".html") throw new InvalidArgumentError("Its name has to end in .html.");
  return file;
}

export const htmlOption = () => new Option("--html <file>", "also write the result as one page").argParser(htmlFile);

export const methodOption = () =>
  new Option("--method <name>", "logistic regression (the default), or the difference of means").choices(METHODS);

export const byOption = () =>
  new Option("--by <field>", "break the report down by this field (repeatable)").argParser(collect);

export const judgeOption = () =>
  new Option("--judge <file>", 'set the probe against the predictions that "ask judge" wrote for these traces');

/** Gives what adds the judge, if one was named, to a report on these sets. */
export async function createReportJudge(
  sets: readonly TraceSet[],
  { judge, seed }: CommonOptions,
): Promise<(report: Report) => Report> {
  const scores = judge === undefined ? undefined : await readJudgeScores(judge, sets);
  return (report) => (scores ? withJudge(report, sets, scores, seed) : report);
}

export const layersOption = (byDefault: string) =>
  new Option("--layers <list>", `the blocks after which to read, such as 0,8,16; by default ${byDefault}`).argParser(
    wholeNumbers,
  );

export function withScoringOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--pooling <rule>", "from the tokens' scores to the trace's; by default mean").choices(POOLINGS),
    )
    .option("--roles <list>", "whose turns are scored; by default assistant,reasoning,text", roles);
}

export function withCommonOptions(command: Command): Command {
  command
    .addOption(htmlOption())
    .addOption(forceOption())
    .option("--seed <n>", "decides the folds, the bootstrap and the random controls; by default 0", wholeNumber);
  return withLensOptions(withTraceOptions(command).argument("[more...]", "more trace files"));
}

export type ChosenSet = Required<TraceSet> & { readonly brokenRows: number };

export async function openSets(files: readonly string[], options: TraceOptions): Promise<ChosenSet[]> {
  const sets: ChosenSet[] = [];
  for (const file of files) {
    const chosen = await chosenTraces(file, options, files.length > 1);
    const brokenRows = countBrokenRows(chosen.index);
    sets.push({ name: nameAmong(file, files), traces: Array.from(chosen), path: file, brokenRows });
  }
  return sets;
}
