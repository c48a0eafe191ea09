import { isFields } from "../fields";
import type { Mapping } from "../mapping";
import { looksLikeTrace } from "../shapes/row";
import type { Opening, Row } from "./container";
import { JsonDocument } from "./json-document";
import { type Line, lineRows, readLines, parseLine } from "./json-lines";
import { OPEN_LIST } from "./json-scanner";
import { textContainer, type TextReader } from "./text";

/** A first line that is longer is not looked at, so that a document without line breaks opens at once. */
const HEAD_BYTES = 16e6;

export function jsonRows(reader: TextReader, opening: Opening): Iterable<Row> {
  const isNamedAsLines = /\.(?:jsonl|ndjson)(?:\.gz)?$/i.test(opening.file);
  return opening.from || hasRowsOnLines(reader, opening, isNamedAsLines)
    ? lineRows(reader, opening)
    : new JsonDocument(reader, opening.mapping).rows();
}

export const jsonContainer = textContainer(jsonRows);

/** The content tells JSON Lines from JSON, since files are often named for the other. */
function hasRowsOnLines(reader: TextReader, { mapping }: Opening, isNamedAsLines: boolean): boolean {
  const { start, end } = reader.region;
  const lines = readLines(reader, Math.min(end, start + HEAD_BYTES));
  const first = lines.next().value;
  if (!first) return false;
  const isList = reader.at(first.start) === OPEN_LIST;
  if (first.end === start + HEAD_BYTES) return isNamedAsLines && !isList;

  const [second, third] = [lines.next().value, lines.next().value];
  const parsed = parseLine(reader, first);
  if ("value" in parsed) return second !== undefined || (isNamedAsLines && isRow(parsed.value, mapping));
  // The first line is broken, or opens a document. There, a comma would follow a whole row.
  const getText = (line: Line) => reader.slice(line.start, line.end).toString("latin1").trimEnd();
  const isWhole = (line?: Line) =>
    line !== undefined && /[}\]]$/.test(getText(line)) && "value" in parseLine(reader, line);
  if (isWhole(second) && isWhole(third)) return true;
  const opensDocument = /^\[\s*(?:$|[[{"/])|[[{]$/.test(getText(first));
  return !opensDocument && (isNamedAsLines || (isWhole(second) && !third));
}

/** An object that only wraps a list of rows has no text of its own. */
function isRow(value: unknown, mapping: Mapping): boolean {
  const hasText = isFields(value) && Object.values(value).some((field) => typeof field === "string");
  return mapping.rowsKey === undefined && (hasText || looksLikeTrace(value, mapping));
}
