/** Files that have a message in each row, and so hold one conversation or many. */
import { groupBy } from "../../stats/summary";
import { getField, type Fields, isFields, toList, spellingOfName } from "../fields";
import { isSameLabel } from "../labels";
import type { Mapping } from "../mapping";
import { isSpoken, listUnreadKeys, readContent, getRole } from "./messages";
import { firstFilled, isUsualName, USUAL_NAMES } from "./parts";
import { readLabels, readScalar } from "./row-labels";

const CONVERSATION =
  /^(?:conversation|conv|convo|chat|dialog|dialogue|thread|session|trace|transcript|episode|trajectory|rollout)(?:_?(?:id|idx|index|no|number))?$/;
const ANY_ID = /(?:^|_)(?:id|idx|index|run|sample|example|task)$/;
const TURN_NUMBER = ["turn", "turn_index", "turn_idx", "turn_number", "turn_id", "message_index", "step"];

/** A conversation as a plain row, and the last of the rows that it was made from. */
export interface GatheredChat {
  readonly row: Fields;
  readonly last: Fields;
}

/**
 * Whether a row is a part of a conversation and no trace by itself. One with its words under `text` is a trace unless
 * it names a conversation, and one with a parent is a node of a tree, which no order of rows gives.
 */
export function isMessageRow(value: unknown, { textField, promptField }: Mapping): value is Fields {
  if ((textField ?? promptField) !== undefined || !isSpoken(value) || "parent_id" in value) return false;
  if (
    firstFilled(
      value,
      [...USUAL_NAMES.messages, ...USUAL_NAMES.prompt].filter((name) => !CONVERSATION.test(name)),
    )
  )
    return false;
  return getField(value, "text") === undefined || Object.keys(value).some(namesConversation);
}

const namesConversation = (key: string) => CONVERSATION.test(spellingOfName(key));

/** A row for each conversation. One whose messages have different labels gives a row for each, which ends with it. */
export function splitChats(messages: readonly Fields[], mapping: Mapping): GatheredChat[] {
  if (areSeparate(messages)) return messages.flatMap((message) => toRows([message], undefined, mapping));
  const key = findConversationKey(messages, mapping);
  const chats = key === undefined ? splitUnnamed(messages) : splitByKey(messages, key);
  return chats.flatMap((chat) => toRows(inTurnOrder(chat), key, mapping));
}

/** A sheet may name a conversation only in its first row. */
function splitByKey(messages: readonly Fields[], key: string): Fields[][] {
  let name: string | undefined;
  return [...groupBy(messages, (message) => (name = readScalar(message, key)?.toString().trim() ?? name)).values()];
}

function findConversationKey(messages: readonly Fields[], { idField, groupField }: Mapping): string | undefined {
  const keys = Object.keys(messages[0]);
  // An id of another name is a conversation's where each of its values has both a question and a reply.
  const gathersChats = (key: string) => {
    const groups = splitByKey(messages, key);
    const hasBoth = (group: Fields[]) =>
      ["user", "assistant"].every((role) => group.some((one) => getRole(one) === role));
    return groups.length > 1 && groups.filter(hasBoth).length > groups.length / 2;
  };
  const others = keys.filter((key) => ANY_ID.test(spellingOfName(key)) && !TURN_NUMBER.includes(spellingOfName(key)));
  const named = keys.filter(namesConversation);
  // A session may hold several conversations, so the finest division counts.
  const countValues = (key: string) => splitByKey(messages, key).length;
  const candidates = [...named, ...[idField ?? [], groupField ?? [], others].flat().filter(gathersChats)];
  return candidates.toSorted((a, b) => countValues(b) - countValues(a)).at(0);
}

/** Replies with no prompt among them answer different ones, even if they are of one session. */
function areSeparate(messages: readonly Fields[]): boolean {
  return messages.every((message) => getRole(message) === "assistant" && !("channel" in message));
}

/** A new chat starts the count of turns again, or gives the system prompt again. */
function splitUnnamed(messages: readonly Fields[]): Fields[][] {
  const chats: Fields[][] = [];
  const opening = JSON.stringify(readContent(messages[0]));
  const isOpening = (message: Fields) =>
    getRole(message) === "system" && JSON.stringify(readContent(message)) === opening;
  messages.forEach((message, at) => {
    if (at === 0 || isOpening(message) || numberTurn(message) < numberTurn(messages[at - 1])) chats.push([]);
    chats[chats.length - 1].push(message);
  });
  return chats;
}

const numberTurn = (message: Fields) => Number(getField(message, ...TURN_NUMBER));

function inTurnOrder(chat: readonly Fields[]): readonly Fields[] {
  return chat.some((message) => Number.isNaN(numberTurn(message)))
    ? chat
    : chat.toSorted((a, b) => numberTurn(a) - numberTurn(b));
}

function toRows(chat: readonly Fields[], key: string | undefined, mapping: Mapping): GatheredChat[] {
  const { idField = "id" } = mapping;
  const labelled = chat.flatMap((message, at) => {
    const [label] = readLabels(message, mapping.labelField ?? firstFilled(message, USUAL_NAMES.label), 1);
    return label === null ? [] : { at, label };
  });
  const id = key === undefined ? (chat.length === 1 ? readScalar(chat[0], idField) : null) : readScalar(chat[0], key);
  const toRow = (messages: readonly Fields[], about: Fields | undefined, rowId: unknown): GatheredChat => {
    const shared = listSharedKeys(messages);
    const own = about ? Object.keys(about).filter((name) => isLabelKey(name, mapping)) : [];
    const fields = Object.fromEntries([
      ...shared.map((name) => [name, messages[0][name]]),
      ...own.map((name) => [name, about?.[name]]),
    ]) as Fields;
    const bare = messages.map((message) =>
      Object.fromEntries(Object.entries(message).filter(([name]) => !shared.includes(name))),
    );
    return { row: { ...fields, [idField]: rowId, messages: bare }, last: messages[messages.length - 1] };
  };
  if (labelled.every(({ label }) => isSameLabel(label, labelled[0].label)))
    return [toRow(chat, labelled.length > 0 ? chat[labelled[0].at] : undefined, id)];
  return labelled.map(({ at }) => toRow(chat.slice(0, at + 1), chat[at], id === null ? null : `${String(id)}:${at}`));
}

/** What all messages say alike is about their conversation. */
function listSharedKeys(messages: readonly Fields[]): string[] {
  const [first] = messages;
  const keys = [...listUnreadKeys(first), ...["model", "created_at"].filter((key) => key in first)];
  return keys.filter((key) => messages.every((message) => JSON.stringify(message[key]) === JSON.stringify(first[key])));
}

function isLabelKey(key: string, { labelField }: Mapping): boolean {
  const names = labelField === undefined ? USUAL_NAMES.label : [labelField];
  return names.some((name) => [name, name.split(".")[0]].map(spellingOfName).includes(spellingOfName(key)));
}

/**
 * The conversations of a file that is one list of messages, or wraps one. Undefined where that list is a single chat
 * with nothing to take from its messages, which is read as it stands.
 */
export function splitDocument(value: unknown, mapping: Mapping): GatheredChat[] | undefined {
  const lists = isFields(value)
    ? Object.entries(value).filter(([, field]) => Array.isArray(field))
    : [["", value] as const];
  if (lists.length !== 1 || mapping.textField !== undefined) return undefined;
  const [[key, list]] = lists;
  const messages = toList(list).filter(isSpoken);
  if (messages.length === 0 || messages.length < toList(list).length) return undefined;
  if (isUsualName(key) && findConversationKey(messages, mapping) === undefined) return undefined;
  const chats = splitChats(messages, mapping);
  if (chats.length === 1 && (isFields(value) || Object.keys(chats[0].row).length <= 2)) return undefined;
  const outer = Object.fromEntries(Object.entries(isFields(value) ? value : {}).filter(([name]) => name !== key));
  return chats.map(({ row, last }) => ({ row: { ...outer, ...row }, last }));
}
