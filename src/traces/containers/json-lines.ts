import { isFields } from "../fields";
import { ENTRIES_THAT_TELL, listChats, openLog } from "../shapes/logs";
import { isMessage } from "../shapes/messages";
import { areMessages } from "../shapes/row";
import type { Opening, Row } from "./container";
import { COMMA, type Parsed, parseAt, skipBlanks } from "./json-scanner";
import type { TextReader } from "./text";

export interface Line {
  readonly start: number;
  readonly end: number;
}

/** The lines that hold more than white space and comments. */
export function* readLines(reader: TextReader, limit = reader.region.end): Generator<Line, undefined> {
  for (let start = skipBlanks(reader, reader.region.start, limit); start < limit;) {
    const end = reader.find(reader.newline, start, limit);
    yield { start, end };
    start = skipBlanks(reader, end, limit);
  }
}

export function parseLine(reader: TextReader, { start, end }: Line): Parsed {
  const parsed = parseAt(reader, start, end);
  if ("problem" in parsed) return parsed;
  const next = skipBlanks(reader, parsed.source.end, end);
  const rest = reader.at(next) === COMMA ? skipBlanks(reader, next + 1, end) : next;
  return rest >= end ? parsed : { problem: "it is not valid JSON (more follows it on its line)" };
}

/** A line is a row, unless the lines together are one chat, or a log of some. */
export function* lineRows(reader: TextReader, { mapping, from }: Opening): Generator<Row, void> {
  const first = from ? [] : firstValues(reader);
  const log = openLog(first);
  const chat: unknown[] | undefined = areMessages(first, mapping) ? [] : undefined;
  for (const line of readLines(reader)) {
    const [parsed, { at, progress }] = [parseLine(reader, line), reader.locate(line.start)];
    if ("problem" in parsed) yield { at, progress, problem: parsed.problem };
    else if (log) log.add(parsed.value);
    else if (chat) chat.push(parsed.value);
    else {
      // To spread an object and then add a key takes V8 as long as to parse a short row.
      const { fd, start, end } = parsed.source;
      yield { at, progress, value: parsed.value, source: { fd, start, end, lineEnd: line.end } };
    }
  }
  for (const value of log ? listChats(log) : chat ? [chat] : [])
    yield { at: { line: 0, column: 0 }, progress: 1, value };
}

/** They end early where one shows that it is neither a message nor a part of a log. */
function firstValues(reader: TextReader): unknown[] {
  const values: unknown[] = [];
  let seen = 0;
  for (const line of readLines(reader)) {
    const parsed = parseLine(reader, line);
    if ("value" in parsed) values.push(parsed.value);
    const isOther =
      "value" in parsed && !isMessage(parsed.value) && !(isFields(parsed.value) && "type" in parsed.value);
    if (isOther || ++seen === ENTRIES_THAT_TELL) break;
  }
  return values;
}
