import { CLOSE_LIST, COMMA, indentAt, type Parsed, parseAt, skipBlanks } from "./json-scanner";
import type { TextReader } from "./text";

export type Item = Parsed & { readonly start: number };

/**
 * The items of the JSON array that opens at an offset. A broken one costs no other where the layout shows its end.
 * @returns The offset after the array, or undefined where that cannot be found.
 */
export function* itemsAt(reader: TextReader, opening: number): Generator<Item, number | undefined> {
  let start = skipBlanks(reader, opening + 1);
  const layout = { indent: indentAt(reader, start), firstByte: reader.at(start) };
  let wasBroken = false;
  while (reader.at(start) !== CLOSE_LIST) {
    if (start >= reader.region.end) {
      yield { start, problem: 'the file ends before the list\'s "]"' };
      return undefined;
    }
    const item = parseAt(reader, start);
    const next = item.end === undefined ? undefined : skipBlanks(reader, item.end);
    if ("value" in item && next !== undefined && follows(reader, next, layout.firstByte)) {
      yield { start, value: item.value, source: item.source };
      [start, wasBroken] = [afterComma(reader, next), false];
      continue;
    }

    const problem = "problem" in item ? item.problem : "it is not valid JSON (comma expected)";
    const byLayout =
      layout.indent === undefined ? undefined : nextInLayout(reader, start, layout.indent, layout.firstByte);
    // On one line, a stray quote turns the rest inside out. That shows as one broken item after another.
    const isDelimited: boolean = [COMMA, CLOSE_LIST].includes(reader.at(next ?? start)) && !wasBroken;
    const resumed: number | undefined =
      byLayout ?? (isDelimited && next !== undefined ? afterComma(reader, next) : undefined);
    const isLast = layout.indent !== undefined || reader.find(layout.firstByte, start + 1) >= reader.region.end;
    yield {
      start,
      problem: resumed === undefined && !isLast ? `${problem}, and the rows after it cannot be separated` : problem,
    };
    if (resumed === undefined) return undefined;
    [start, wasBroken] = [resumed, true];
  }
  return start + 1;
}

/** Whether what stands after an item shows that the item has ended. A forgotten comma does no harm. */
function follows(reader: TextReader, offset: number, firstByte: number): boolean {
  return [COMMA, CLOSE_LIST, firstByte, -1].includes(reader.at(offset));
}

function afterComma(reader: TextReader, offset: number): number {
  return reader.at(offset) === COMMA ? skipBlanks(reader, offset + 1) : offset;
}

/** The next line that is indented as the items are, and starts as they do. */
function nextInLayout(reader: TextReader, from: number, indent: number, firstByte: number): number | undefined {
  for (
    let offset = reader.find(reader.newline, from);
    offset < reader.region.end;
    offset = reader.find(reader.newline, offset)
  ) {
    offset = skipBlanks(reader, offset);
    const own = indentAt(reader, offset);
    if (own === indent && reader.at(offset) === firstByte) return offset;
    if (own !== undefined && own < indent && reader.at(offset) === CLOSE_LIST) return offset;
  }
  return undefined;
}
