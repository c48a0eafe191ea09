/** Cuts a table into its rows, a range of the file at a time. */
import { CsvError, parse } from "csv-parse/sync";
import { InputError } from "../../store/errors";
import { LIMITS, TOO_LARGE } from "../limits";
import { QUOTE } from "./json-scanner";
import type { TextReader } from "./text";

export const CHUNK_BYTES = 1 << 16;

/** The cells are still bytes, one to a character. */
export type Entry = { readonly start: number; readonly end: number } & (
  { readonly cells: string[] } | { readonly problem: string }
);

export interface Dialect {
  readonly delimiter: string;
  /** Set where the header has a space after each delimiter. Elsewhere a cell's first space is a part of its text. */
  readonly ltrim?: boolean;
}

/** The rows that are not blank. */
export function* readEntries(reader: TextReader, from: number, dialect: Dialect): Generator<Entry, void> {
  const endOfLine = (offset: number) =>
    Math.min(reader.find(reader.newline, offset, offset + LIMITS.rowBytes) + 1, reader.region.end);
  let size = CHUNK_BYTES;
  for (let start = from; start < reader.region.end;) {
    const end = endOfLine(start + size);
    if (end - start > LIMITS.rowBytes) throw new InputError(`a row cannot be read: ${TOO_LARGE}`);
    const { entries, error } = parseStretch(reader, start, end, dialect);
    yield* entries.filter(({ cells }) => cells.some((cell) => cell.trim()));
    const reached = error ? (entries.at(-1)?.end ?? start) : end;
    const isCut = error?.code === "CSV_QUOTE_NOT_CLOSED" && end < reader.region.end;
    size = isCut && reached === start ? 2 * size : CHUNK_BYTES;
    start = reached;
    if (!error || isCut) continue;

    // TSV, and CSV that was typed, have quotes inside cells. Across lines that leniency could join two rows unseen.
    const line = { start, end: endOfLine(start) };
    const lenient = parseStretch(reader, line.start, line.end, { ...dialect, relax_quotes: true });
    const entry = lenient.entries.at(0);
    // The lines up to the quote that gave it away may be the rest of its cell, and must not pass for rows.
    const last = entry
      ? line.end
      : error.code === "CSV_QUOTE_NOT_CLOSED"
        ? reader.region.end
        : lineOfNextQuote(reader, line.end);
    const lost =
      last > line.end
        ? `, so ${last < reader.region.end ? "the lines up to the next quote" : "the lines after it"} may be part of its cell`
        : "";
    yield entry ?? { ...line, problem: `a quote in it is never closed${lost}` };
    start = last;
  }
}

function lineOfNextQuote(reader: TextReader, from: number): number {
  let offset = reader.find(QUOTE, from);
  while (offset > from && reader.at(offset - 1) !== reader.newline) offset--;
  return offset;
}

function parseStretch(reader: TextReader, start: number, end: number, options: Dialect & { relax_quotes?: boolean }) {
  const entries: { start: number; end: number; cells: string[] }[] = [];
  try {
    parse(reader.slice(start, end), {
      ...options,
      encoding: "latin1",
      record_delimiter: ["\r\n", "\n", "\r"],
      relax_column_count: true,
      on_record: (cells, { bytes }) => {
        entries.push({ start: entries.at(-1)?.end ?? start, end: start + bytes, cells });
        return null;
      },
    });
    return { entries };
  } catch (error) {
    if (error instanceof CsvError) return { entries, error };
    throw error;
  }
}
