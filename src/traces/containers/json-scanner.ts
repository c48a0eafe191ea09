/** Finds where JSON values start and end, without parsing them, so that a file of any size can be walked. */
import type { Region } from "../../store/byte-reader";
import { TraceError } from "../../store/errors";
import { JsonSyntaxError, parseLooseJson } from "../../store/json";
import { LIMITS, TOO_DEEP, TOO_LARGE } from "../limits";
import { CR, LF, type TextReader } from "./text";

const code = (character: string) => character.charCodeAt(0);
export const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Array.from("[]{}", code);
export const [QUOTE, COMMA, COLON] = Array.from('",:', code);
const [BACKSLASH, SLASH, STAR, HASH, SPACE] = Array.from("\\/*# ", code);

/** The next byte that is neither white space nor in a comment. */
export function skipBlanks(reader: TextReader, from: number, limit = reader.region.end): number {
  let offset = from;
  while (offset < limit) {
    const byte = reader.at(offset);
    if (byte >= 0 && byte <= SPACE) offset++;
    else if (byte === HASH || (byte === SLASH && reader.at(offset + 1) === SLASH))
      offset = reader.find(reader.newline, offset, limit);
    else if (byte === SLASH && reader.at(offset + 1) === STAR) {
      const end = endOfComment(reader, offset);
      // One that is never closed is damage, and would swallow the rest of the rows unseen.
      if (end > reader.region.end) break;
      offset = end;
    }
    // Files that were joined with `cat` keep a byte order mark at each seam.
    else if (byte === 0xef && reader.at(offset + 1) === 0xbb && reader.at(offset + 2) === 0xbf) offset += 3;
    else break;
  }
  return Math.min(offset, limit);
}

function endOfComment(reader: TextReader, start: number): number {
  let slash = reader.find(SLASH, start + 3);
  while (slash < reader.region.end && reader.at(slash - 1) !== STAR) slash = reader.find(SLASH, slash + 1);
  return slash + 1;
}

/** Throws where the value is over the limits, or does not end before `limit`. */
export function endOfValue(reader: TextReader, start: number, limit = reader.region.end): number {
  const last = Math.min(limit, start + LIMITS.rowBytes);
  let depth = 0;
  for (let offset = start; offset < last;) {
    const byte = reader.at(offset++);
    if (byte === QUOTE) offset = endOfString(reader, offset, last);
    else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
    else if (byte === SLASH) offset = Math.max(offset, skipBlanks(reader, offset - 1, last));
    else if (depth === 0 && offset < last && !endsWord(reader.at(offset))) continue;
    if (depth > LIMITS.nesting) throw new TraceError(TOO_DEEP);
    if (depth <= 0 && offset <= last) return offset;
  }
  if (last < limit) throw new TraceError(TOO_LARGE);
  // In Shift-JIS, half a character can pass for a backslash, and hide a string's end.
  reader.decode(start, last);
  throw new TraceError("it is not valid JSON (cut short)");
}

function endsWord(byte: number): boolean {
  return byte <= SPACE || byte === COMMA || byte === CLOSE_LIST || byte === CLOSE_OBJECT;
}

/** Past `limit` where the string has no end. */
function endOfString(reader: TextReader, start: number, limit: number): number {
  let isEscaped = false;
  // Most strings are short keys, for which a search would take longer to start than this takes to finish.
  for (let offset = start; offset < limit; offset++) {
    if (offset - start > 24 && !isEscaped) return endOfLongString(reader, offset, limit);
    const byte = reader.at(offset);
    if (byte === QUOTE && !isEscaped) return offset + 1;
    isEscaped = byte === BACKSLASH && !isEscaped;
  }
  return limit + 1;
}

function endOfLongString(reader: TextReader, from: number, limit: number): number {
  for (let quote = reader.find(QUOTE, from, limit); quote < limit; quote = reader.find(QUOTE, quote + 1, limit)) {
    let backslashes = 0;
    while (reader.at(quote - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return limit + 1;
}

export type Parsed = { readonly value: unknown; readonly source: Region } | { readonly problem: string };

/** The value that starts at an offset, and where it ends if that can be found. */
export function parseAt(reader: TextReader, start: number, limit?: number): Parsed & { readonly end?: number } {
  let end: number | undefined;
  try {
    end = endOfValue(reader, start, limit);
    const value = parseLooseJson(reader.decode(start, end));
    return { value, source: { fd: reader.region.fd, start, end }, end };
  } catch (error) {
    if (error instanceof JsonSyntaxError) return { problem: `it is ${error.message}`, end };
    if (error instanceof TraceError) return { problem: error.message, end };
    throw error;
  }
}

/** The white space between the start of a line and an offset, or undefined where something else stands there. */
export function indentAt(reader: TextReader, offset: number): number | undefined {
  for (let indent = 0; offset - indent > reader.region.start; indent++) {
    const byte = reader.at(offset - indent - 1);
    if (byte === LF || byte === CR) return indent;
    if (byte > SPACE) return undefined;
  }
  return undefined;
}
