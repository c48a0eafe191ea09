import { stringify } from "csv-stringify/sync";

export type Cell = string | number | boolean | null | undefined;

/** CSV in which no text can act as a formula. The mark at its start tells Excel that it is UTF-8. */
export function buildSpreadsheet(rows: readonly (readonly Cell[])[]): string {
  return `\uFEFF${formatCsvRows(rows)}`;
}

/** More rows for the end of a spreadsheet. */
export function formatCsvRows(rows: readonly (readonly Cell[])[]): string {
  return stringify(
    rows.map((row) => row.map(asText)),
    { quoted_string: true, cast: { boolean: String } },
  );
}

/** A spreadsheet may trim a cell before it looks for a formula, so leading space is no protection. */
function asText(cell: Cell): Cell {
  return typeof cell === "string" && /^\s*[=+\-@＝＋－＠']/.test(cell) ? `'${cell}` : cell;
}
