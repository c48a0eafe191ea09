/** What a row is: a trace, a record of some, or a message. */
import { TraceError } from "../../store/errors";
import { DumpRow } from "../dumps/row";
import { getField, type Fields, isFields, listLeaves, toList, lookUp, spellingOfName } from "../fields";
import type { Mapping } from "../mapping";
import type { Trace, Turn } from "../trace";
import { unpackCell } from "./cell";
import { isMessageRow } from "./message-rows";
import { isMessageList, getRole } from "./messages";
import { findSides, PREFERENCE } from "./pairs";
import { splitRowParts, USUAL_NAMES } from "./parts";
import { type Handling, readPlainRow } from "./plain-row";
import { findRecord } from "./records";
import { isEcho } from "./turns";
import { getReplies } from "./values";

export { getId, spellingOfId } from "./plain-row";

/** The row of a file that is one text, which has no fields to map. */
export class TextFile {
  constructor(readonly turns: readonly Turn[]) {}
}

export function isRecord(row: Fields): boolean {
  return findRecord(row) !== undefined;
}

/** Whether a row is one trace, whose label is then one of its fields. */
export function isPlainRow(value: unknown, mapping: Mapping): value is Fields {
  if (isMessageRow(value, mapping) || !isFields(value)) return false;
  const record = findRecord(value, mapping.textField);
  return (!record || !!record.isExtensible) && tracesOfRow(value, 0, mapping).length === 1;
}

/** Whether a value is meant to be a trace, even if it is a broken one. */
export function looksLikeTrace(value: unknown, mapping: Mapping): boolean {
  if (value instanceof TextFile || value instanceof DumpRow || typeof value === "string") return true;
  if (Array.isArray(value) && isMessageList(value)) return true;
  if (!isFields(value) && !Array.isArray(value)) return false;
  const row = getFields(value);
  try {
    return isRecord(row) || !!findSides(row, mapping) || !!splitRowParts(row, mapping);
  } catch (error) {
    if (error instanceof TraceError) return true;
    throw error;
  }
}

/**
 * Whether some values are the messages of one chat, and not a row each. A message may keep its words under `text`, and
 * a row may have a role, but rows have labels, or all one role.
 */
export function areMessages(values: readonly unknown[], mapping: Mapping): boolean {
  const roles = new Set(values.map(getRole).filter(Boolean));
  const isRow = (value: unknown) =>
    isFields(value) &&
    looksLikeTrace(value, mapping) &&
    (!getRole(value) ||
      getField(value, "text") === undefined ||
      [mapping.labelField ?? USUAL_NAMES.label].flat().some((name) => lookUp(value, name) !== undefined) ||
      (roles.size === 1 && values.length > 1));
  return roles.size > 0 && !values.some(isRow);
}

/** Whether a table's column could hold a trace, or a part of one. */
export function isContentName(name: string, { textField }: Mapping): boolean {
  const usual = [
    "text",
    ...PREFERENCE.map(({ field }) => field),
    ...USUAL_NAMES.messages,
    ...USUAL_NAMES.reply,
    "answer",
  ];
  return (textField === undefined ? usual : [spellingOfName(textField)]).includes(spellingOfName(name));
}

/** The fields of a row as a user names them. */
export function getNamedFields(value: unknown): [string, unknown][] {
  return listLeaves(toPlainRow(value));
}

export function hasField(value: unknown, name: string): boolean {
  const row = toPlainRow(value);
  const messages = () => Object.values(row).flatMap((field) => toList(unpackCell(field)).filter(isFields));
  return lookUp(row, name) !== undefined || messages().some((message) => lookUp(message, name) !== undefined);
}

/** Whether a row's reply starts with its prompt. */
export function repeatsPrompt(value: unknown, mapping: Mapping): boolean {
  const row = toPlainRow(value);
  try {
    const { prompt: [prompt] = [], text } = splitRowParts(row, mapping) ?? {};
    return !!prompt && !!text && isEcho(getField(row, prompt), getReplies(getField(row, text))[0]);
  } catch (error) {
    if (error instanceof TraceError) return false;
    throw error;
  }
}

function toPlainRow(value: unknown): Fields {
  try {
    const row = getFields(value);
    return findRecord(row)?.toRows(row)[0] ?? row;
  } catch (error) {
    if (error instanceof TraceError) return {};
    throw error;
  }
}

/** @param position The row's place in its file, which is its id unless it has one. */
export function tracesOfRow(value: unknown, position: number, mapping: Mapping, handling: Handling = {}): Trace[] {
  if (value instanceof TextFile) return [{ id: String(position), turns: value.turns, label: null, positive: null }];
  if (value instanceof DumpRow) return [value.toTrace(mapping)];
  const row = getFields(value);
  const record = findRecord(row, mapping.textField);
  if (!record) return readPlainRow(row, position, mapping, handling);
  const rows = record.toRows(row);
  const { groupField = record.group } = mapping;
  const isSettled = !record.isExtensible;
  const traces = rows.map((plain) =>
    readPlainRow(plain, position, { ...mapping, groupField }, { ...handling, isSettled }),
  );
  if (rows.length < 2 || getField(rows[0], mapping.idField ?? "id") !== undefined) return traces.flat();
  // Rows without ids are told apart by their places in the record.
  return traces.flatMap((own, at) =>
    own.map((trace) => ({
      ...trace,
      id: at > 0 ? `${trace.id}:${at}` : trace.id,
      group: trace.group ?? String(position),
    })),
  );
}

export function getFields(value: unknown): Fields {
  if (value instanceof DumpRow) return value.fields;
  if (isFields(value)) return value;
  if (typeof value === "string") return { text: value };
  if (isMessageList(value)) return { messages: value };
  if (Array.isArray(value)) return Object.fromEntries(value.entries());
  throw new TraceError("it is not an object");
}
