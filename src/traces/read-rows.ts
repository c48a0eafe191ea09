import path from "node:path";
import { getErrorCode, InputError, getErrorMessage, TraceError } from "../store/errors";
import { readFailure } from "../store/files";
import { isDecodingFault } from "../store/text";
import { getContainer, readContainerRows } from "./containers";
import { type Fields, isFields } from "./fields";
import type { Problem } from "./index/batch";
import { SeveralLists, Undecodable } from "./mapping";

/**
 * Reads a file whose rows are not traces, in any container that traces come in.
 * @param getItem Throws a `TraceError` for a row that it cannot use, which then becomes a problem.
 */
export async function readRows<Item>(
  file: string,
  getItem: (row: Fields, position: number, line?: number) => Item,
  { encoding, isEncodingStored }: { encoding?: string; isEncodingStored?: boolean } = {},
): Promise<{ items: Item[]; problems: Problem[] }> {
  const items: Item[] = [];
  const problems: Problem[] = [];
  let position = 0;
  try {
    for await (const row of readContainerRows(file, { encoding }, (opening) =>
      getContainer(file)({ ...opening, isEncodingStored }),
    )) {
      if ("problem" in row && isDecodingFault(row.problem)) throw new Undecodable(row.problem);
      try {
        if ("problem" in row) throw new TraceError(row.problem);
        if (!isFields(row.value)) throw new TraceError("it is not an object");
        items.push(getItem(row.value, position, row.at?.line));
      } catch (error) {
        if (!(error instanceof TraceError)) throw error;
        const message = `Row ${position} was not read: ${error.message}.`;
        problems.push({ file, line: row.at?.line, severity: "error", message });
      }
      position++;
    }
  } catch (error) {
    if (error instanceof Undecodable) throw error;
    if (getErrorCode(error)) throw readFailure(file, error);
    if (error instanceof SeveralLists)
      throw new InputError(`${file}: it is not clear which list holds the rows. Save that list as a file of its own.`);
    throw error instanceof InputError ? new InputError(`${file}: ${getErrorMessage(error)}.`) : error;
  }
  return { items, problems };
}

export function describeProblem({ file, line, message }: Problem): string {
  return `${path.basename(file)}${line === undefined ? "" : `, line ${line + 1}`}: ${message}`;
}
