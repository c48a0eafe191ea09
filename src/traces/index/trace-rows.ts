/** What takes several rows to detect: that they are the messages of conversations, or that replies repeat their prompts. */
import { getContainer } from "../containers";
import type { Opening, Row } from "../containers/container";
import { isDumpFile } from "../dumps/dump";
import { type Fields, isFields } from "../fields";
import type { Mapping } from "../mapping";
import { type GatheredChat, isMessageRow, splitChats, splitDocument } from "../shapes/message-rows";
import { isRecord, repeatsPrompt } from "../shapes/row";

export type TraceRow = Row & {
  /** Set in a file whose replies start with their prompts. */
  readonly echoes?: true;
  /** Where the row was gathered from messages, the last of them. */
  readonly last?: Fields;
};

/** A file has a message in each row, one row with the messages of several chats, replies that echo, or none of these. */
type Kind = "messages" | "document" | "echoes" | "plain";

/** How many of a file's first rows show whether its replies repeat their prompts. */
const ROWS_THAT_TELL = 20;

/** A container's rows, each of which holds whole traces. */
export async function* readTraceRows(opening: Opening): AsyncGenerator<TraceRow> {
  const { mapping, from } = opening;
  const held: Row[] = [];
  let kind: Kind | undefined = (from ?? isDumpFile(opening.file)) ? "plain" : undefined;
  try {
    for await (const row of getContainer(opening.file)(opening)) {
      if (kind === "plain") yield row;
      else if (kind === "echoes") yield markEcho(row);
      else {
        held.push(row);
        kind ??= tellKind(held, mapping, false);
        if (kind === "plain" || kind === "echoes") yield* release(held.splice(0), kind, mapping);
      }
    }
  } catch (error) {
    // The rows before a fault are still good.
    yield* release(held, kind ?? tellKind(held, mapping, true), mapping);
    throw error;
  }
  yield* release(held, kind ?? tellKind(held, mapping, true), mapping);
}

/** Undefined where it takes more rows to tell. */
function tellKind(rows: readonly Row[], mapping: Mapping, areAll: boolean): Kind | undefined {
  const values = rows.flatMap((row) => ("value" in row ? [row.value] : []));
  const isEnough = areAll || rows.length >= ROWS_THAT_TELL;
  if (values.length === 0) return isEnough ? "plain" : undefined;
  if (isMessageRow(values[0], mapping) && !isRecord(values[0])) return "messages";
  if (values.length === 1 && splitWhole(values[0], mapping)) return areAll ? "document" : undefined;
  // One reply may start with its question by chance, or by the model's choice. Half of them do not.
  const echoes = values.filter((value) => repeatsPrompt(value, mapping)).length;
  if (echoes === 0 || mapping.keepEcho) return "plain";
  return isEnough
    ? echoes >= values.length / 2 && echoes >= Math.min(2, values.length)
      ? "echoes"
      : "plain"
    : undefined;
}

function splitWhole(value: unknown, mapping: Mapping): GatheredChat[] | undefined {
  return isFields(value) && isRecord(value) ? undefined : splitDocument(value, mapping);
}

function release(rows: readonly Row[], kind: Kind | undefined, mapping: Mapping): readonly TraceRow[] {
  if (kind === "echoes") return rows.map(markEcho);
  if (kind !== "messages" && kind !== "document") return rows;
  const toRow = ({ row, last }: GatheredChat, at: Row["at"]): TraceRow => ({ at, progress: 1, value: row, last });
  if (kind === "document")
    return rows.flatMap(
      (row) => ("value" in row && splitWhole(row.value, mapping)?.map((chat) => toRow(chat, row.at))) || row,
    );
  const places = new Map(
    rows.flatMap((row) => ("value" in row && isMessageRow(row.value, mapping) ? [[row.value, row.at] as const] : [])),
  );
  const chats = splitChats([...places.keys()], mapping).map((chat) => toRow(chat, places.get(chat.last)));
  const others = rows.filter((row) => !("value" in row && places.has(row.value as Fields))).map(withoutSource);
  return [...chats, ...others].sort((a, b) => (a.at?.line ?? 0) - (b.at?.line ?? 0));
}

function markEcho(row: Row): TraceRow {
  return { ...withoutSource(row), echoes: true };
}

/** Such a row could not be read again by itself. */
function withoutSource(row: Row): Row {
  return "value" in row ? { ...row, source: undefined } : row;
}
