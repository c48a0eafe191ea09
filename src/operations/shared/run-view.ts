/** The sections that the pages of all runs of questions share. */
import path from "node:path";
import type { Detection } from "../../analysis/ask/detection";
import type { RunCounts } from "../../ask/runs/run";
import type { LeftOut, TraceReference } from "../../protocol/report";
import { linkTrace, type Section } from "../../protocol/sections";
import { formatQuantity, formatCount, showOnOneLine } from "../../protocol/wording";
import { caveats, estimateCell, group, paragraph, percentCell, table } from "./sections";

interface Unparsed extends TraceReference {
  /** With what the model wrote: users' text. */
  readonly reason: string;
}

/** The report of a run that writes one trace file. */
export interface RunReport extends RunCounts {
  /** The one file that the references point into. */
  readonly sets: readonly string[];
  /** The file that was written. */
  readonly output: string;
  readonly unparsed: readonly Unparsed[];
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
}

const UNPARSED_IN_THE_TERMINAL = 5;

/** Says what a run wrote, and from how many answers. A question that got no reply fails the command. */
export function runCounts({ asked, recalled, failed }: RunCounts, output: string): Section[] {
  const kept = recalled > 0 ? ` and ${formatCount(recalled)} that its journal had` : "";
  const again = failed > 0 ? ` ${formatQuantity(failed, "question")} failed, which the next run asks again.` : "";
  const describe = (name: string) => `Wrote ${name}, from ${formatQuantity(asked, "new answer")}${kept}.${again}`;
  const told = failed > 0 ? { notes: [], problems: [describe(output)] } : { notes: [describe(output)] };
  return [
    { ...paragraph(describe(path.basename(output)), "faint"), only: "page" },
    { ...caveats(told), only: "terminal" },
  ];
}

/** A table of methods that separate positive traces from negative ones. */
export function detectionTable(detections: readonly Detection[]): Section {
  return table(
    detections,
    [
      { title: "Method", cell: ({ title }) => title },
      { title: "Accuracy", cell: ({ accuracy }) => percentCell(accuracy), style: "number" },
      { title: "AUROC (95 % interval)", cell: estimateCell, style: "number" },
      { title: "What it is", cell: ({ description }) => description, style: "prose" },
    ],
    "methods",
  );
}

/** The answers that could not be parsed: all on the page, and the first few in the terminal. */
export function unparsedAnswers({ unparsed, sets }: Pick<RunReport, "unparsed" | "sets">): Section[] {
  const listed = table(unparsed, [
    { title: "Trace", cell: (trace) => linkTrace(trace, sets) },
    { title: "Why", cell: ({ reason }) => reason, style: "prose" },
  ]);
  const notes = unparsed
    .slice(0, UNPARSED_IN_THE_TERMINAL)
    .map(({ id, reason }) => showOnOneLine(`Unparsed, trace ${id}: ${reason}`));
  if (unparsed.length > notes.length)
    notes.push(`${unparsed.length - notes.length} more are unparsed, which --json lists.`);
  return [
    { ...group("Unparsed answers", listed), only: "page" },
    { ...caveats({ notes }), only: "terminal" },
  ];
}
