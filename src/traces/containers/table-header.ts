/** Finds the header among the first rows of a table or a sheet. */
import { InputError } from "../../store/errors";
import type { Mapping } from "../mapping";
import { isUsualName } from "../shapes/parts";
import { isContentName } from "../shapes/row";

/** How many rows a title may take up above the header. */
export const TITLE_ROWS = 20;

interface Cells {
  /** Where the row lies, in any unit. */
  readonly start: number;
  readonly cells: readonly string[];
}

/**
 * The header is the widest row that names a trace's field. Failing that, it is the first of the widest rows.
 * @param tables The first rows that are not blank, in each way that they can be cut into cells.
 */
export function chooseHeader<Row extends Cells>(
  tables: readonly (readonly Row[])[],
  mapping: Mapping,
): Row | undefined {
  const candidates = tables.flatMap((rows) =>
    rows.flatMap((header, index) => {
      const { start, cells } = header;
      const width = getWidth(cells);
      // A row of data can spell a field's name too, but it is no wider than the header above it, and seldom spells two.
      const isBelowHeader = rows.slice(0, index).some((row) => getWidth(row.cells) >= width);
      if (isBelowHeader && cells.filter(isUsualName).length < 2) return [];
      const isNamed = cells.some((cell) => isContentName(cell, mapping));
      const isFollowed = rows.slice(index + 1).some((row) => row.cells.length === cells.length);
      return [{ header, rank: [Number(isNamed), Number(isFollowed && width > 1), width, -start] }];
    }),
  );
  const byRank = (a: number[], b: number[]) => a.map((value, index) => b[index] - value).find(Boolean) ?? 0;
  return candidates.sort((a, b) => byRank(a.rank, b.rank)).at(0)?.header;
}

export function checkDistinct(names: readonly string[]): void {
  const twice = names.find((name, column) => name && names.indexOf(name) < column);
  if (twice) throw new InputError(`two columns are called "${twice}". Give each its own name`);
}

/** Tables that were joined keep a header at each seam, and its columns may have another order. */
export function isHeaderAgain(names: readonly string[], cells: readonly string[]): boolean {
  return cells.length === names.length && names.every((name) => cells.some((cell) => cell.trim() === name));
}

/** A column without a name, such as pandas' index, is no field. */
export function nameCells(names: readonly string[], cells: readonly string[]): object {
  return Object.fromEntries(names.flatMap((name, column) => (name ? [[name, cells[column]]] : [])));
}

/** Up to the last cell that is not blank. */
export function getWidth(cells: readonly string[]): number {
  return cells.findLastIndex((cell) => cell.trim()) + 1;
}
