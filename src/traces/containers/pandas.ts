/** The layouts of `DataFrame.to_json` and `to_dict` that are not a list of rows. */
import { type Fields, isFields, findKey } from "../fields";
import type { Mapping } from "../mapping";
import { isMessageList } from "../shapes/messages";
import { isUsualName } from "../shapes/parts";
import { looksLikeTrace } from "../shapes/row";

/** Undefined where the object is in none of them. */
export function rowsOfFrame(frame: Fields, mapping: Mapping): Fields[] | undefined {
  const readings = [bySplit(frame), byColumn(frame), byIndex(frame)].filter((rows) => rows !== undefined);
  // With no trace in sight, the first reading is still the best place to find the fields to ask about.
  return readings.find((rows) => rows.some((row) => looksLikeTrace(row, mapping))) ?? readings.at(0);
}

function bySplit({ columns, index, data }: Fields): Fields[] | undefined {
  if (!Array.isArray(columns) || !Array.isArray(data) || !data.every(Array.isArray)) return undefined;
  return data.map((cells: unknown[], place) =>
    withIndex(
      Object.fromEntries(columns.map((name, column) => [String(name), cells[column]])),
      Array.isArray(index) ? index[place] : place,
    ),
  );
}

function byColumn(frame: Fields): Fields[] | undefined {
  const columns = Object.entries(frame).filter(
    (column): column is [string, Fields] =>
      isFields(column[1]) || (Array.isArray(column[1]) && !isMessageList(column[1])),
  );
  const keys = Object.keys(columns.at(0)?.[1] ?? {});
  const isAlike = ([, cells]: [string, Fields]) =>
    Object.keys(cells).length === keys.length && keys.every((key) => Object.hasOwn(cells, key));
  if (keys.length === 0 || columns.length < Object.keys(frame).length || !columns.every(isAlike)) return undefined;
  return keys.map((key) => withIndex(Object.fromEntries(columns.map(([name, cells]) => [name, cells[key]])), key));
}

function byIndex(frame: Fields): Fields[] | undefined {
  const rows = Object.entries(frame).map(([key, row]): [string, unknown] => [
    key,
    isMessageList(row) && !isUsualName(key) ? { messages: row } : row,
  ]);
  if (rows.length === 0 || !rows.every((row): row is [string, Fields] => isFields(row[1]))) return undefined;
  return rows.map(([key, row]) => withIndex(row, key));
}

/** The index is the id of a row that has no other. */
function withIndex(row: Fields, index: unknown): Fields {
  return findKey(row, "id") === undefined ? { ...row, id: index } : row;
}
