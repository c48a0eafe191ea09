/** Reading users' files that are not traces, and writing a study's files. `session.openSets` reads traces. */
import { existsSync, readdirSync } from "node:fs";
import type * as z from "zod";
import { readUserText } from "../../lenses/user-files";
import { isFolder } from "../../store/files";
import { readJson as readCheckedJson } from "../../store/json";
import { installPath } from "../../store/paths";

/** Reads the rows of a table or a JSON file, and passes each to your own parser. */
export { readRows } from "../../session/run-files";
/** The value of the first of these fields that is not empty in a row. */
export { getField } from "../../traces/fields";
/** Parses a table's cell that holds a list or an object as text. Any other value is returned as it is. */
export { unpackCell } from "../../traces/shapes/cell";
/** Returns a copy of a result, with a note on the rows of its files that could not be read. */
export { addBrokenRowsNote } from "../../analysis/broken-rows";

/** Reads a text file in the encoding that it was saved in. */
export { readUserText as readText } from "../../lenses/user-files";
/** Replaces each line ending with `\n`. */
export { withPlainLineEndings } from "../../traces/bare-text";
/** Parses a value by a schema, or throws an `InputError` that names the wrong keys. */
export { checked } from "../../store/json";
/** The schema of the `version` in a file that users keep. */
export { versionSchema } from "../../store/json";

/** The name of a run's trace file, from `inputs.runOutputInput`. */
export { nameRunOutput } from "../../session/run-files";
/** Checks that a `.jsonl` file may be written, and returns the function that writes its rows. */
export { claimTraceFile } from "../../session/run-files";
/** Writes a whole file or none of it. It overwrites without asking, so check the folder with `isFreeFolder` first. */
export { writeAtomically } from "../../store/files";
/** An absolute path from one as people type it, where `~` is the home folder. */
export { resolveUserPath } from "../../store/paths";

/** Reads a JSON file and validates it against a schema. */
export function readJson<Schema extends z.ZodType>(file: string, schema: Schema): Promise<z.output<Schema>> {
  return readCheckedJson(file, schema, readUserText);
}

/** Whether the path is an empty folder, or does not exist yet. */
export function isFreeFolder(folder: string): boolean {
  return !existsSync(folder) || (isFolder(folder) && readdirSync(folder).length === 0);
}

/** The path of a file in the `media` folder that comes with Trace Scope. */
export function locateBundled(...steps: string[]): string {
  return installPath("media", ...steps);
}
