import { jsonRows } from "../containers/json";
import { CLOSE_OBJECT, COMMA, endOfValue, skipBlanks } from "../containers/json-scanner";
import type { TextReader } from "../containers/text";
import { isFields } from "../fields";
import type { Edit } from "./rewriter";
import { type Splice, textRewriter } from "./text";

interface Member {
  readonly key: string;
  readonly keyStart: number;
  /** Of its value. */
  readonly start: number;
  readonly end: number;
}

export const jsonRewriter = textRewriter(function* (reader, opening, { editsAt }) {
  let position = 0;
  for (const row of jsonRows(reader, opening)) {
    if ("value" in row && row.source && isFields(row.value)) {
      const { start } = row.source;
      const splices = editsAt(position, row.value).map((edit) => buildSplice(reader, start, edit));
      yield* splices.sort((a, b) => a.start - b.start);
    }
    position++;
  }
});

/** A new member goes last, and is laid out as the one before it. */
function buildSplice(reader: TextReader, object: number, { path: [key, ...rest], value }: Edit): Splice {
  const members = scanMembers(reader, object);
  const member = members.findLast((candidate) => candidate.key === key);
  if (member && rest.length > 0) return buildSplice(reader, member.start, { path: rest, value });
  if (member) return { ...member, text: asciiJson(value) };
  const last = members.at(-1);
  const blank = last && /\s*$/.exec(reader.slice(Math.max(object, last.keyStart - 200), last.keyStart).toString());
  const end = last?.end ?? object + 1;
  return { start: end, end, text: `${blank ? `,${blank[0]}` : ""}${asciiJson(key)}: ${asciiJson(value)}` };
}

function scanMembers(reader: TextReader, object: number): Member[] {
  const members: Member[] = [];
  for (let keyStart = skipBlanks(reader, object + 1); reader.at(keyStart) !== CLOSE_OBJECT;) {
    const keyEnd = endOfValue(reader, keyStart);
    const start = skipBlanks(reader, skipBlanks(reader, keyEnd) + 1);
    const end = endOfValue(reader, start);
    members.push({ key: JSON.parse(reader.decode(keyStart, keyEnd)) as string, keyStart, start, end });
    const next = skipBlanks(reader, end);
    keyStart = reader.at(next) === COMMA ? skipBlanks(reader, next + 1) : next;
  }
  return members;
}

/** As Python writes it, so that a file of ASCII stays one. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
