import { stringify } from "csv-stringify/sync";
import { decodeCells, readRecords } from "../containers/table";
import type { Fields } from "../fields";
import { textRewriter } from "./text";

export const tableRewriter = textRewriter(function* (reader, _, { mapping, added, editsAt }) {
  // The copy is UTF-8, which Excel knows only by this mark.
  if (reader.encoding !== "utf-8") yield { start: reader.region.start, end: reader.region.start, text: "\uFEFF" };
  let position = -1;
  for (const { dialect, names, entry, row } of readRecords(reader, mapping)) {
    if (row) position++;
    if ("problem" in entry || (row && "problem" in row)) continue;
    const columns = [...names, ...added];
    const own = decodeCells(reader, entry);
    const cells = [...names.map((_name, column) => own.at(column) ?? ""), ...added.map((name) => (row ? "" : name))];
    for (const { path, value } of row ? editsAt(position, row.value as Fields) : [])
      cells[columns.indexOf(path[0])] = String(value ?? "");
    const ending = /[\r\n]*$/.exec(reader.slice(Math.max(entry.start, entry.end - 2), entry.end).toString("latin1"));
    const line = stringify([cells], { delimiter: dialect.delimiter, eof: false, quoted_match: /[\r\n]/ });
    yield { start: entry.start, end: entry.end, text: line + (ending?.[0] ?? "") };
  }
});
