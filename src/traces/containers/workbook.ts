/** Reads the sheets of an `.xlsx` file as text, as a spreadsheet would save them as CSV. */
import path from "node:path";
import { zipSync } from "fflate";
import readXlsxFile from "read-excel-file/universal";
import { InputError, getErrorMessage } from "../../store/errors";
import { readPlace } from "../../store/tensors/tensor";
import { formatBytes } from "../../store/units";
import { zipEntries, zipMembers } from "../../store/zip";
import { withPlainLineEndings } from "../bare-text";
import { LIMITS } from "../limits";
import { isSystemError } from "./container";

export interface Sheet {
  readonly name: string;
  /** All equally long. */
  readonly rows: readonly (readonly string[])[];
}

const [WORKBOOK, RELATIONS] = ["xl/workbook.xml", "xl/_rels/workbook.xml.rels"];
const XML = /\.(?:xml|rels)$/;
const FORMULA_CELL = /<c\b([^<>]*)><f>([^<]*)<\/f>(?:<v ?\/>|<v>([^<]*)<\/v>)?<\/c>/g;
const MERGED_CELLS = /<mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"/g;
/** The library fills the whole rectangle, however few of its cells hold anything. */
const MOST_CELLS = 50e6;
const MOST_ROWS = 2 ** 20;

export async function readSheets(file: string): Promise<Sheet[]> {
  try {
    const parts = await readXmlParts(file);
    const workbook = parts.get(WORKBOOK);
    if (workbook === undefined) throw new Error("it holds no workbook");
    const names = listSheetParts(workbook, parts.get(RELATIONS) ?? "");
    const isCalculated = !workbook.includes('fullCalcOnLoad="1"');
    // LibreOffice writes "true", and the library knows only "1".
    parts.set(WORKBOOK, workbook.replace('date1904="true"', 'date1904="1"'));
    for (const name of names) {
      const sheet = parts.get(name);
      if (sheet === undefined) throw new Error("a sheet is missing");
      checkExtent(sheet);
      parts.set(name, spellFormulas(sheet, isCalculated));
    }
    // To XML a line ending is one line feed, and the library leaves it as it is.
    const members = [...parts].map(([name, xml]) => [name, Buffer.from(withPlainLineEndings(xml), "latin1")] as const);
    const zip = zipSync(Object.fromEntries(members), { level: 0 });
    const sheets = await readXlsxFile(new Blob([zip]), { trim: false, parseNumber: spellNumber });
    return sheets.map(({ sheet, data }, number) => {
      // A sheet that is one chart has none.
      const rows = ((data as typeof data | undefined) ?? []).map((cells) => cells.map(spellCell));
      fillMergedCells(rows, parts.get(names[number]) ?? "");
      return { name: sheet, rows };
    });
  } catch (error) {
    if (error instanceof InputError || isSystemError(error)) throw error;
    throw new InputError(
      `it cannot be read as an Excel workbook (${getErrorMessage(error)}). Save it again as .xlsx, without a password`,
    );
  }
}

/** As bytes, one to a character. The library would unpack any amount, and checks no checksum. */
async function readXmlParts(file: string): Promise<Map<string, string>> {
  let unpacked = 0;
  for await (const [{ fileName, uncompressedSize }] of zipEntries(file))
    if (XML.test(fileName)) unpacked += uncompressedSize;
  if (unpacked > LIMITS.rowBytes)
    throw new InputError(`its sheets unpack to over ${formatBytes(LIMITS.rowBytes)}. Save it as CSV`);
  const members = [...(await zipMembers(file))].filter(([name]) => XML.test(name));
  return new Map(members.map(([name, { place, length }]) => [name, readPlace(place, length).toString("latin1")]));
}

/** In the order of the sheets. */
function listSheetParts(workbook: string, relations: string): string[] {
  const tags = relations.match(/<Relationship [^<>]*>/g) ?? [];
  return [...workbook.matchAll(/<(?:\w+:)?sheet [^<>]*?:id="([^"]*)"/g)].map(([, id]) => {
    const target = /Target="([^"]*)"/.exec(tags.find((tag) => tag.includes(` Id="${id}"`)) ?? "")?.[1] ?? "";
    return path.posix.resolve("/xl", target).slice(1);
  });
}

function checkExtent(sheet: string): void {
  let [rows, columns] = [0, 0];
  for (const [, letters, number] of sheet.matchAll(/\sr="([A-Z]*)([^"<>]*)"/g)) {
    rows = Math.max(rows, Number(number));
    columns = Math.max(columns, parseColumn(letters));
  }
  if (!(rows <= MOST_ROWS)) throw new Error("a cell lies outside of its sheet");
  if (rows * columns > MOST_CELLS)
    throw new InputError(`a sheet spans ${rows} rows and ${columns} columns. Delete the empty ones, or save it as CSV`);
}

/**
 * pandas and openpyxl save any text that starts with `=` as a formula, and calculate none. Excel makes it #NAME?. So
 * a formula without a result is read as it was typed.
 */
function spellFormulas(sheet: string, isCalculated: boolean): string {
  return sheet.replace(FORMULA_CELL, (cell, attributes: string, formula: string, result?: string) => {
    // XlsxWriter puts 0 in place of each result, and asks for the workbook to be calculated.
    const hasResult = result ? result !== "#NAME?" && (isCalculated || result !== "0") : attributes.includes('t="str"');
    return hasResult ? cell : `<c${attributes.replace(/ t="\w*"/, "")} t="str"><v>=${formula}</v></c>`;
  });
}

/** A cell that is merged over several rows, as a prompt beside its replies, belongs to each. */
function fillMergedCells(rows: string[][], sheet: string): void {
  for (const [, letters, first, last] of sheet.matchAll(MERGED_CELLS)) {
    const [top, column] = [rows.at(Number(first) - 1), parseColumn(letters) - 1];
    if (!top?.[column]) continue;
    // A row that holds nothing else only makes the one above it taller.
    const isOwnRow = (cells: string[]) => cells.some((cell, at) => cell && cell !== top[at]);
    for (const cells of rows.slice(Number(first), Number(last)).filter(isOwnRow)) cells[column] = top[column];
  }
}

/** A is 1. */
function parseColumn(letters: string): number {
  return [...Buffer.from(letters)].reduce((number, letter) => 26 * number + letter - 64, 0);
}

/** Excel writes 17 digits, so 0.1 as 0.10000000000000001. A long id keeps all of its own. */
function spellNumber(written: string): string {
  return /^-?\d+$/.test(written) ? written : String(Number(written));
}

function spellCell(value: unknown): string {
  // A time is kept as a fraction of a day, and can fall just short of its second.
  if (value instanceof Date)
    return new Date(Math.round(value.getTime() / 1000) * 1000).toISOString().replace(/(?:T00:00:00)?\.000Z/, "");
  return typeof value === "string" ? withPlainLineEndings(value) : typeof value === "boolean" ? String(value) : "";
}
