/** The files of a run of questions: the rows that it reads, and the trace file that it writes. */
import path from "node:path";
import { listTraceFiles } from "../analysis/outputs";
import { claimRunOutput, type RunOutput } from "../ask/runs/output";
import { readUserRows } from "../lenses/user-files";
import { toFileName } from "../store/paths";
import type { Provenance } from "../store/receipt";
import type { Fields } from "../traces/fields";
import type { Input, rowsInput, runOutputInput } from "./inputs";
import { reportProblem } from "./select-traces";
import { nameShard, nameShardFile } from "./shard";
import type { Task } from "./task";

export interface Rows<Item> {
  /** The file's, without its folder. */
  readonly name: string;
  readonly items: Item[];
  readonly brokenRows: number;
  /** Why the first of the broken rows was not read. */
  readonly firstProblem?: string;
}

/**
 * Reads rows that are not traces, from any format that traces come in.
 * @param parse Throws a `TraceError` for a row that it cannot use, which is then reported to the task and left out.
 */
export async function readRows<Item>(
  { file, encoding }: Input<typeof rowsInput>,
  parse: (row: Fields, position: number) => Item,
  task: Task,
): Promise<Rows<Item>> {
  const { items, problems } = await readUserRows(file, parse, { textEncoding: encoding });
  for (const problem of problems) reportProblem(problem, task);
  return { name: path.basename(file), items, brokenRows: problems.length, firstProblem: problems.at(0)?.message };
}

/**
 * The same run gets the same name, and so resumes.
 * @param words What to call it where the user has not said.
 */
export function nameRunOutput(
  { out, outFolder = ".", shard }: Input<typeof runOutputInput> & { readonly shard?: string },
  words: readonly string[],
  suffix: string,
): string {
  if (out !== undefined) return nameShardFile(out, shard);
  const name = [...words, nameShard(shard) ?? []].flat().join("-");
  return path.join(outFolder, toFileName(name) + suffix);
}

export interface TraceFileClaim extends Provenance {
  /** The files and folders that the run reads, which are never replaced. */
  readonly inputs: readonly (string | undefined)[];
  /** By default, the file's own. */
  readonly journal?: string;
}

/**
 * Call it before the long work, so that a refusal comes first. Only an unedited result of the same run is replaced
 * without asking.
 */
export function claimTraceFile(
  file: string,
  { inputs, journal, ...provenance }: TraceFileClaim,
  { approveReplacement: approve }: Pick<Task, "approveReplacement">,
): Promise<RunOutput> {
  return claimRunOutput(file, { approve, inputs: listTraceFiles(inputs), provenance }, journal);
}
