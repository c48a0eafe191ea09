/** Short ways for a view to write its sections. */
import type { Estimate } from "../../protocol/report";
import type {
  Action,
  Caveats,
  Cell,
  Column,
  Paragraph,
  ResultPage,
  RichCell,
  Section,
  Table,
} from "../../protocol/sections";
import { formatFigure, formatInterval, formatPercent } from "../../protocol/wording";
import { buildSpreadsheet } from "../../store/spreadsheet";

export function paragraph(text: string, style?: Paragraph["style"]): Paragraph {
  return { kind: "paragraph", text, style };
}

/** A group with nothing in it is not drawn. */
export function group(title: string, ...sections: Section[]): Section {
  return { kind: "group", title, sections };
}

export function folded(title: string, isOpen: boolean, ...sections: Section[]): Section {
  return { kind: "group", title, fold: isOpen ? "open" : "closed", sections };
}

export function button(text: string, action: Action): Section {
  return { kind: "buttons", buttons: [{ text, action }] };
}

export function caveats({ notes, problems, leftOut, sets }: Omit<Caveats, "kind">): Section {
  return { kind: "caveats", notes, problems, leftOut, sets };
}

/** The view of an operation whose rows or messages say all that there is. */
export function viewNothing(): ResultPage {
  return { title: "", sections: [] };
}

export interface TableColumn<Row> extends Column {
  readonly cell: (row: Row) => Cell;
}

/** A table with no rows is not drawn. @param name Lets it be exported as CSV. */
export function table<Row>(rows: readonly Row[], columns: readonly TableColumn<Row>[], name?: string): Table {
  return {
    kind: "table",
    name,
    columns: columns.map(({ title, style, width }) => ({ title, style, width })),
    rows: rows.map((row) => columns.map(({ cell }) => cell(row))),
  };
}

export function figureCell(value: number | null, decimals?: number): RichCell {
  return { text: formatFigure(value, decimals), value };
}

export function percentCell(value: number | null): RichCell {
  return { text: formatPercent(value), value };
}

export function estimateCell({ auroc, interval }: Estimate): RichCell {
  return { ...figureCell(auroc), detail: interval ? formatInterval(interval) : undefined };
}

/** A column in which some cell has a detail, such as an interval, is followed by one for those. */
export function formatCsv({ columns, rows }: Table): string {
  const enrich = (cell: Cell) => (typeof cell === "object" && cell ? cell : undefined);
  const hasDetail = columns.map((_, at) => rows.some((row) => enrich(row[at])?.detail));
  const readValue = (cell: Cell) =>
    typeof cell !== "object" || !cell ? cell : cell.value === undefined ? cell.text : cell.value;
  return buildSpreadsheet([
    columns.flatMap(({ title }, at) => (hasDetail[at] ? [title, `${title}, detail`] : title)),
    ...rows.map((row) =>
      row.flatMap((cell, at) => [readValue(cell), ...(hasDetail[at] ? [enrich(cell)?.detail] : [])]),
    ),
  ]);
}
