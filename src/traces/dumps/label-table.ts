/** A table that gives a dump's traces their labels and fields, by id. */
import { InputError } from "../../store/errors";
import { type Fields, lookUp } from "../fields";
import type { Mapping } from "../mapping";
import { describeProblem, readRows } from "../read-rows";
import { getId, isContentName } from "../shapes/row";

export interface LabelTable {
  readonly file: string;
  /** So that a dump has changed when its table has. */
  readonly modified: number;
}

/** The files of a folder share one. */
const loaded = new WeakMap<LabelTable, Promise<Map<string, Fields>>>();

export function loadLabelTable(table: LabelTable, mapping: Mapping): Promise<ReadonlyMap<string, Fields>> {
  const rows = loaded.get(table) ?? readLabelTable(table.file, mapping);
  loaded.set(table, rows);
  return rows;
}

async function readLabelTable(file: string, { idField = "id", labelField, encoding }: Mapping) {
  const toEntry = (row: Fields, position: number): [string, Fields] => {
    // Rows that were joined by their order would get the wrong labels unseen.
    if (lookUp(row, idField) === undefined)
      throw new InputError(`row ${position} has no "${idField}". Name the field with the dump's ids with --id-field`);
    // The table may be the very file that the dump was made from, whose texts are not wanted twice.
    const kept = Object.entries(row).filter(([name]) => name === labelField || !isContentName(name, {}));
    return [getId(row, position, idField), Object.fromEntries(kept)];
  };
  const { items, problems } = await readRows(file, toEntry, { encoding });
  if (problems.length > 0) throw new InputError(describeProblem(problems[0]));
  const rows = new Map<string, Fields>();
  for (const [id, row] of items) {
    if (rows.has(id)) throw new InputError(`${file} has the id "${id}" more than once`);
    rows.set(id, row);
  }
  return rows;
}
