/** The sheet of a workbook that holds the traces, read as a table. */
import { InputError } from "../../store/errors";
import { type Mapping, SeveralLists } from "../mapping";
import { isContentName } from "../shapes/row";
import type { Container } from "./container";
import { checkDistinct, chooseHeader, isHeaderAgain, nameCells, TITLE_ROWS, getWidth } from "./table-header";
import { readSheets, type Sheet } from "./workbook";

/** Excel holds no more in a cell, and pandas and openpyxl cut a text off there. */
const MOST_CELL_CHARACTERS = 32_767;

interface Table {
  readonly sheet: string;
  readonly names: readonly string[];
  /** Those below the header that are not blank. `start` counts the sheet's rows from 1. */
  readonly rows: readonly { readonly start: number; readonly cells: readonly string[] }[];
}

class SeveralSheets extends SeveralLists {
  constructor(sheets: readonly string[]) {
    super(sheets);
    this.message = `the traces could be in any of the sheets ${quote(sheets)}. Name one with --rows-key, or with "Choose the Fields" in the editor`;
  }
}

export const excelContainer: Container = async function* ({ file, mapping, warn }) {
  const tables = (await readSheets(file)).flatMap((sheet) => findTable(sheet, mapping) ?? []);
  const table = chooseTable(tables, mapping);
  if (!table) return;
  if (tables.length > 1 && mapping.rowsKey === undefined) {
    const others = tables.filter((other) => other !== table).map(({ sheet }) => sheet);
    warn(`Only the sheet "${table.sheet}" was read. No column of ${quote(others)} is named as a trace's text.`);
  }
  let { names } = table;
  checkDistinct(names);
  for (const [index, { start, cells }] of table.rows.entries()) {
    const full = names.find((name, column) => name && cells[column].length === MOST_CELL_CHARACTERS);
    if (full)
      warn(
        `"${full}" in row ${start} of the sheet has the 32,767 characters that Excel allows, so it was probably cut off.`,
      );
    if (isHeaderAgain(names, cells)) names = cells.map((cell) => cell.trim());
    else yield { value: nameCells(names, cells), progress: index / table.rows.length };
  }
};

/** Undefined for a sheet that has no rows below a header. */
function findTable({ name, rows }: Sheet, mapping: Mapping): Table | undefined {
  const filled = rows.map((cells, index) => ({ start: index + 1, cells })).filter(({ cells }) => getWidth(cells) > 0);
  const header = chooseHeader([filled.slice(0, TITLE_ROWS + 1)], mapping);
  if (!header || header === filled.at(-1)) return undefined;
  return {
    sheet: name,
    names: header.cells.map((cell) => cell.trim()),
    rows: filled.slice(filled.indexOf(header) + 1),
  };
}

function chooseTable(tables: readonly Table[], mapping: Mapping): Table | undefined {
  const listSheets = (some: readonly Table[]) => some.map(({ sheet }) => sheet);
  if (mapping.rowsKey !== undefined) {
    const named = tables.find(({ sheet }) => sheet === mapping.rowsKey);
    if (named || tables.length === 0) return named;
    throw new InputError(`it has no rows in a sheet "${mapping.rowsKey}", only in ${quote(listSheets(tables))}`);
  }
  const withText = tables.filter(({ names }) => names.some((name) => isContentName(name, mapping)));
  const likely = withText.length > 0 ? withText : tables;
  if (likely.length > 1) throw new SeveralSheets(listSheets(likely));
  return likely.at(0);
}

function quote(sheets: readonly string[]): string {
  return sheets.map((sheet) => `"${sheet}"`).join(", ");
}
