/** CSV and TSV, as programs and spreadsheets save them. */
import { TraceError } from "../../store/errors";
import { withPlainLineEndings } from "../bare-text";
import type { Mapping } from "../mapping";
import type { Row } from "./container";
import { checkDistinct, chooseHeader, isHeaderAgain, nameCells, TITLE_ROWS, getWidth } from "./table-header";
import { type Dialect, readEntries, type Entry, CHUNK_BYTES } from "./table-records";
import { textContainer, type TextReader } from "./text";

const DELIMITERS = [",", "\t", ";", "|"];

interface Header {
  readonly dialect: Dialect;
  readonly names: readonly string[];
  readonly entry: Entry;
}

/** A line of the table, or several that quotes hold together. Only a header has no row. */
export interface TableRecord extends Header {
  readonly row?: Row;
}

export const tableContainer = textContainer(function* (reader, { mapping }): Generator<Row, void> {
  for (const { row } of readRecords(reader, mapping)) if (row) yield row;
});

export function* readRecords(reader: TextReader, mapping: Mapping): Generator<TableRecord, void> {
  const header = findHeader(reader, mapping);
  if (!header) return;
  const { dialect } = header;
  let { names } = header;
  checkDistinct(names);
  yield header;

  for (const whole of readEntries(reader, header.entry.end, dialect)) {
    for (const entry of dialect.delimiter === "\t" ? unquoted(reader, whole, names.length) : [whole]) {
      const place = reader.locate(entry.start);
      let row: Row | undefined;
      try {
        if ("problem" in entry) throw new TraceError(entry.problem);
        const cells = decodeCells(reader, entry).map(withPlainLineEndings);
        if (isHeaderAgain(names, cells)) names = cells.map((cell) => cell.trim());
        else row = { ...place, value: buildRow(names, cells) };
      } catch (error) {
        if (!(error instanceof TraceError)) throw error;
        row = { ...place, problem: error.message };
      }
      yield { dialect, names, entry, row };
    }
  }
}

function buildRow(names: readonly string[], cells: readonly string[]): object {
  if (cells.length < getWidth(names) || getWidth(cells) > names.length)
    throw new TraceError(
      `it has ${cells.length} cell${cells.length === 1 ? "" : "s"}, and the header has ${names.length}`,
    );
  return nameCells(names, cells);
}

/** Much TSV knows no quoting. Where each line of a "quoted" row is a whole row, its quotes are a part of the texts. */
function unquoted(reader: TextReader, entry: Entry, columns: number): Entry[] {
  const lines = [
    ...reader
      .slice(entry.start, entry.end)
      .toString("latin1")
      .matchAll(/[^\r\n]+/g),
  ];
  const rows = lines.map(({ 0: line, index }) => ({
    start: entry.start + index,
    end: entry.start + index + line.length,
    cells: line.split("\t"),
  }));
  return columns > 1 && rows.length > 1 && rows.every(({ cells }) => cells.length === columns) ? rows : [entry];
}

export function decodeCells(reader: TextReader, { start, end, cells }: Extract<Entry, { cells: string[] }>): string[] {
  const isAscii = reader.decode(start, end).length === end - start;
  return isAscii ? cells : cells.map((cell) => Buffer.from(cell, "latin1").toString());
}

function findHeader(reader: TextReader, mapping: Mapping): Header | undefined {
  const tables = DELIMITERS.map((delimiter) => firstRows(reader, delimiter).map((row) => ({ ...row, delimiter })));
  const best = chooseHeader(tables, mapping);
  if (!best) return undefined;
  const { delimiter, cells } = best;
  const ltrim = cells.length > 1 && cells.slice(1).every((cell) => cell.startsWith(" "));
  return {
    dialect: { delimiter, ltrim },
    entry: best,
    names: decodeCells(reader, best).map((cell) => withPlainLineEndings(cell).trim()),
  };
}

function firstRows(reader: TextReader, delimiter: string): Extract<Entry, { cells: string[] }>[] {
  const entries: Entry[] = [];
  for (const entry of readEntries(reader, reader.region.start, { delimiter }))
    if (entries.push(entry) > TITLE_ROWS || entry.end - reader.region.start > CHUNK_BYTES) break;
  return entries.filter((entry) => "cells" in entry);
}
