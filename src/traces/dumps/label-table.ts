/** A table that gives a dump's traces their labels and fields, by id. */
import { InputError } from "../../store/errors";
import type { Opening } from "../containers/container";
import { type Fields, lookUp } from "../fields";
import type { Mapping } from "../mapping";
import type { LabelTable, Member } from "../members";
import { describeProblem, readRows } from "../read-rows";
import { getId, isContentName } from "../shapes/row";

/** The files of a folder share one. */
const loaded = new WeakMap<LabelTable, Promise<Map<string, Fields>>>();

export function openLabelTable({ table, mapping }: Member): Opening["table"] {
  if (!table) return undefined;
  const load = () => {
    const rows = loaded.get(table) ?? readLabelTable(table.file, mapping);
    loaded.set(table, rows);
    return rows;
  };
  return { file: table.file, load };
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
