/** Users' files that hold no traces, and the files that a study writes. `session.openSets` reads traces. */
import { existsSync, readdirSync } from "node:fs";
import type * as z from "zod";
import { readUserText } from "../../lenses/user-files";
import { isFolder } from "../../store/files";
import { readJson as readCheckedJson } from "../../store/json";
import { installPath } from "../../store/paths";

/** The rows of a table or a JSON file, each through your own parser. */
export { readRows } from "../../session/run-files";
/** A row's value under the first of some names that holds something. */
export { getField } from "../../traces/fields";
/** The list or object that a table's cell spells out. Any other value stays as it is. */
export { unpackCell } from "../../traces/shapes/cell";
/** A copy of a result, with a note of the rows of its files that could not be read. */
export { notingBrokenRows } from "../../analysis/broken-rows";

/** A text file, in whichever encoding it was saved. */
export { readUserText as readText } from "../../lenses/user-files";
/** The text with `\n` for each line ending. */
export { withPlainLineEndings } from "../../traces/bare-text";
/** Parses a value by a schema, or throws an `InputError` that names the wrong keys. */
export { checked } from "../../store/json";
/** The schema of the `version` in a file that users keep. */
export { versionSchema } from "../../store/json";

/** The name of a run's trace file, from `inputs.runOutputInput`. */
export { nameRunOutput } from "../../session/run-files";
/** Checks that a `.jsonl` file may be written, and gives the function that writes its rows. */
export { claimTraceFile } from "../../session/run-files";
/** Writes a whole file or none of it. It asks nobody, so use it in a folder that `isFreeFolder`. */
export { writeAtomically } from "../../store/files";
/** An absolute path from one as people type it, where `~` is the home folder. */
export { resolveUserPath } from "../../store/paths";

/** A JSON file that has to fit a schema. */
export function readJson<Schema extends z.ZodType>(file: string, schema: Schema): Promise<z.output<Schema>> {
  return readCheckedJson(file, schema, readUserText);
}

/** Whether it is an empty folder, or nothing yet. */
export function isFreeFolder(folder: string): boolean {
  return !existsSync(folder) || (isFolder(folder) && readdirSync(folder).length === 0);
}

/** The path of a file in the `media` folder that comes with Trace Scope. */
export function locateBundled(...steps: string[]): string {
  return installPath("media", ...steps);
}
