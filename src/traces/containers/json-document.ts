/** Finds the rows in a JSON document: an array, a list under a key, one of pandas' layouts, or the document itself. */
import { InputError } from "../../store/errors";
import { isDecodingFault } from "../../store/text";
import { type Fields, isFields, spellingOfName } from "../fields";
import { type Mapping, SeveralLists, Undecodable } from "../mapping";
import { openLog, readLog } from "../shapes/logs";
import { isMessage } from "../shapes/messages";
import { areMessages, isRecord, looksLikeTrace } from "../shapes/row";
import { USUAL_NAMES } from "../shapes/parts";
import { isPartOfRecord } from "../shapes/records";
import type { Row } from "./container";
import { type Item, itemsAt } from "./json-list";
import { CLOSE_OBJECT, COLON, COMMA, OPEN_LIST, OPEN_OBJECT, parseAt, skipBlanks } from "./json-scanner";
import { rowsOfFrame } from "./pandas";
import type { TextReader } from "./text";

/** How many of a list's first items show what it holds. */
const ITEMS_THAT_TELL = 20;

/** Each of these gives rows, and returns the offset after the value that it walked, if that can be found. */
type Walk = Generator<Row, number | undefined>;

export class JsonDocument {
  constructor(
    private readonly reader: TextReader,
    private readonly mapping: Mapping,
  ) {}

  /** `jq` and `cat` write one document after another. */
  *rows(): Generator<Row, void> {
    const { reader } = this;
    for (let end: number | undefined = reader.region.start; end !== undefined;) {
      const start = skipBlanks(reader, reader.at(end) === COMMA ? end + 1 : end);
      if (start >= reader.region.end) return;
      if (reader.at(start) === OPEN_OBJECT) end = yield* this.object(start);
      else if (reader.at(start) === OPEN_LIST && this.isListOfRows(start)) end = yield* this.list(start);
      else end = yield* this.whole(start);
    }
  }

  private isListOfRows(start: number): boolean {
    const items = this.firstItems(start);
    return !areMessages(items, this.mapping) && !openLog(items);
  }

  private *list(start: number): Walk {
    const items = itemsAt(this.reader, start);
    for (let step = items.next(); ; step = items.next()) {
      if (step.done) return step.value;
      yield this.buildRow(step.value);
    }
  }

  /** A list of traces is walked where it stands. Only an object without one is parsed whole. */
  private *object(start: number): Walk {
    const { reader, mapping } = this;
    const { rowsKey } = mapping;
    const others = Object.create(null) as Record<string, unknown>;
    let walked: string | undefined;
    let offset = skipBlanks(reader, start + 1);
    while (reader.at(offset) !== CLOSE_OBJECT) {
      const name = parseAt(reader, offset);
      const colon = skipBlanks(reader, name.end ?? offset);
      if (!("value" in name) || reader.at(colon) !== COLON) break;
      const key = String(name.value);
      offset = skipBlanks(reader, colon + 1);
      let end: number | undefined;
      if (
        reader.at(offset) === OPEN_LIST &&
        (rowsKey === undefined ? !isRecord(others) && this.holdsTraces(key, offset) : key === rowsKey)
      ) {
        if (walked !== undefined) throw new SeveralLists([walked, key]);
        this.checkNotOneTrace(others, (walked = key));
        if ((end = yield* this.list(offset)) === undefined) return undefined;
      } else {
        const member = parseAt(reader, offset);
        if ("problem" in member && isDecodingFault(member.problem)) throw new Undecodable(member.problem);
        if (!("value" in member)) break;
        others[key] = member.value;
        end = member.source.end;
      }
      offset = skipBlanks(reader, end);
      if (reader.at(offset) === COMMA) offset = skipBlanks(reader, offset + 1);
    }
    if (walked === undefined && rowsKey !== undefined) throw new InputError(`it has no list under "${rowsKey}"`);
    if (walked === undefined) return yield* this.whole(start);
    this.checkNotOneTrace(others, walked);
    if (reader.at(offset) === CLOSE_OBJECT) return offset + 1;
    yield this.buildRow({ start: offset, problem: "it is not valid JSON (broken after the list of rows)" });
    return undefined;
  }

  private *whole(start: number): Walk {
    const parsed = parseAt(this.reader, start);
    const row = this.buildRow({ ...parsed, start });
    const inner =
      "value" in parsed ? (isFields(parsed.value) ? this.rowsWithin(parsed.value) : readLog(parsed.value)) : undefined;
    yield* inner?.map((value) => ({ at: row.at, progress: row.progress, value })) ?? [row];
    return "value" in parsed ? parsed.end : undefined;
  }

  private rowsWithin(object: Fields): readonly unknown[] | undefined {
    if (isRecord(object)) return undefined;
    const isTrace = (value: unknown) => typeof value !== "string" && looksLikeTrace(value, this.mapping);
    const frame = rowsOfFrame(object, this.mapping);
    if (frame?.some(isTrace)) return frame;
    if (isTrace(object)) return undefined;
    const lists = listsWithin(object).sort((a, b) => b.length - a.length);
    const withTraces = lists.filter((list) => list.slice(0, ITEMS_THAT_TELL).some(isTrace));
    if (withTraces.length > 1)
      throw new InputError("several lists deep inside it hold traces. Save the one that you mean");
    // With no trace in sight, the longest list is still the best place to find the fields to ask about.
    return withTraces.at(0) ?? (lists.at(0)?.some(isFields) && !("columns" in object) ? lists[0] : frame);
  }

  /** The parts of one trace can look like traces: messages or blocks with a `text`. */
  private holdsTraces(key: string, start: number): boolean {
    const items = this.firstItems(start).filter((item) => isFields(item) && item.type !== "text");
    if (isPartOfRecord(key, items)) return false;
    const isNamedAsChat = USUAL_NAMES.messages.includes(spellingOfName(key)) && items.some(isMessage);
    return (
      !isNamedAsChat && !areMessages(items, this.mapping) && items.some((item) => looksLikeTrace(item, this.mapping))
    );
  }

  private checkNotOneTrace(others: Fields, key: string): void {
    if (this.mapping.rowsKey === undefined && looksLikeTrace(others, this.mapping)) throw new SeveralLists([key]);
  }

  private firstItems(start: number): unknown[] {
    const values: unknown[] = [];
    for (const item of itemsAt(this.reader, start)) {
      if ("value" in item) values.push(item.value);
      if (values.length === ITEMS_THAT_TELL || item.start - start > 1e6) break;
    }
    return values;
  }

  private buildRow(item: Item): Row {
    const { at, progress } = this.reader.locate(item.start);
    return "value" in item
      ? { at, progress, value: item.value, source: item.source }
      : { at, progress, problem: item.problem };
  }
}

function listsWithin(object: Fields): unknown[][] {
  return Object.values(object).flatMap((value) =>
    Array.isArray(value) ? [value] : isFields(value) ? listsWithin(value) : [],
  );
}
