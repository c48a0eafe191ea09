/**
 * No text of a row is silently left out or given the wrong role. Once a row is mapped, each text that was not read has
 * to be plainly no turn of the conversation, and then stays as a field. Of any other, the user is asked.
 */
import { getField, type Fields, isFields, findKey, listLeaves, lookUp, spellingOfName } from "../fields";
import type { Mapping } from "../mapping";
import { joinTurnText, type Turn } from "../trace";
import { unpackCell } from "./cell";
import { interpretName, type Place } from "./field-names";
import { hasContentKey, listUnreadKeys, getRole, turnsOfMessages } from "./messages";
import type { Leaf } from "./other-fields";
import { firstFilled, isChat, type Parts, USUAL_NAMES } from "./parts";
import { holdsText, isProse, joinTexts } from "./prose";
import { UnclearField } from "./unclear-field";
import { getReplies } from "./values";

/** Under a name that says nothing, a shorter text describes the row. */
const LONGEST_DESCRIPTION = 200;

const CALLS = /^(?:tool|function)_calls?$/;

/** How a judge speaks of what it has read, and a model does not of itself. */
const THIRD_PERSON = /^\W*(?:the|this) (?:ai|assistant|model|agent|response|reply|transcript)\b/i;

/**
 * Throws an {@link UnclearField} for the first text that could be a missing turn.
 * @param unread The row's leaves that are no part of its turns.
 */
export function checkUnread(
  unread: readonly Leaf[],
  chats: readonly (readonly Turn[])[],
  parts: Parts,
  mapping: Mapping,
): void {
  for (const [name, value] of unread) {
    const text = readPossibleTurn(name, value, chats[0], parts);
    if (text === undefined || isIgnored(name, mapping) || repeatsTurns(text, chats)) continue;
    const { place = hasReply(chats[0]) ? undefined : "reply" } = interpretName(name);
    throw new UnclearField({ name, text, why: "could be a part of the conversation", place }, parts, mapping);
  }
}

/** Undefined where a field's name, its form or its length shows that it is no turn. */
function readPossibleTurn(name: string, value: unknown, turns: readonly Turn[], parts: Parts): string | undefined {
  if (typeof value === "string" ? !isProse(value) : !Array.isArray(value) || value.length === 0) return undefined;
  const { isNote, isVersion, isOtherReply, place } = interpretName(name);
  const isOfMissingTurn =
    place === "context" || ((place === "reasoning" || place === "system") && !turns.some(({ role }) => role === place));
  if (isNote || (!isOfMissingTurn && (isVersion || (isOtherReply && parts.prompt && parts.text)))) return undefined;
  if (isChat(value) || CALLS.test(name)) return joinTexts(value);
  // A bare text is no conversation, so only a name can say that it is a part of one.
  const isBare = turns.every(({ role, before }) => role === "text" || before === "");
  if (!place && (isBare || name.includes(".") || typeof [value].flat()[0] !== "string")) return undefined;
  const text = joinTexts(value);
  return couldBeTurn(text, hasReply(turns) ? place : "reply") ? text : undefined;
}

function hasReply(turns: readonly Turn[]): boolean {
  return turns.some(({ role }) => role === "assistant" || role === "text");
}

/** A judge's reasoning, read as the model's, would give the label away. */
export function checkReasoning(row: Fields, parts: Parts, mapping: Mapping): void {
  const { reasoning: name, text: reply } = parts;
  if (name === undefined || mapping.reasoningField !== undefined) return;
  const text = joinTexts(getField(row, name));
  const judges = listLeaves(row).find(([other]) => interpretName(other).isJudges)?.[0];
  const keys = Object.keys(row);
  const label = mapping.labelField ?? firstFilled(row, USUAL_NAMES.label);
  const follows = (other?: string) =>
    other !== undefined && keys.indexOf(findKey(row, name) ?? "") > keys.indexOf(findKey(row, other) ?? "");
  // A judge that is asked for JSON gives its reasoning next to its verdict, under whatever name.
  const at = keys.indexOf(findKey(row, name) ?? "");
  const verdict = follows(reply)
    ? [keys[at - 1], keys.at(at + 1)].find((key) => key && isVerdict(row, key))
    : undefined;
  const soundsLikeJudge = THIRD_PERSON.test(text);
  const isUnclear =
    name === "reasoning"
      ? (judges ?? verdict ?? (soundsLikeJudge || (follows(reply) && follows(label))))
      : judges && soundsLikeJudge;
  if (!isUnclear) return;
  const said = getReplies(reply && getField(row, reply)).map((one) => (isFields(one) ? (one.text ?? one) : one));
  if (joinTexts(said).includes(text.trim())) return;
  const beside = judges ?? verdict ?? label;
  const why = `could be the model's or a judge's${beside ? `, as it stands beside "${beside}"` : ""}`;
  throw new UnclearField({ name, text, why, place: "reasoning" }, parts, mapping);
}

/** A yes or no, unless it says whether the model was to think. */
function isVerdict(row: Fields, key: string): boolean {
  const value = row[key];
  const isFlag = typeof value === "boolean" || (typeof value === "string" && /^(?:true|false|yes|no)$/i.test(value));
  return (isFlag || /^is[_ A-Z]/.test(key)) && !interpretName(key).place;
}

/**
 * The same rule for the keys of each message in a row. Naming the row's fields does not settle these.
 * @returns The labels of messages and the remarks on them, which stay as fields.
 */
export function checkMessages(row: Fields, mapping: Mapping): Leaf[] {
  const { textField, promptField = textField } = mapping;
  const remarks: Leaf[] = [];
  for (const field of textField === undefined ? Object.keys(row) : new Set([textField, promptField ?? textField])) {
    const list = unpackCell(lookUp(row, field));
    if (!Array.isArray(list) || !isFields(list[0])) continue;
    list.forEach((message: unknown, index) => {
      for (const name of isFields(message) ? listUnreadKeys(message) : [])
        if (isRemark(message as Fields, name, mapping))
          remarks.push([`${field}.${index}.${name}`, (message as Fields)[name]]);
    });
  }
  return remarks;
}

/** False for bookkeeping, and for another version of the message's words. Throws for what could be those words. */
function isRemark(message: Fields, name: string, mapping: Mapping): boolean {
  const role = getRole(message);
  const { isNote, isVersion, isJudges, place } = interpretName(name);
  if (!role) return false;
  if (isJudges || isIgnored(name, mapping) || /label/i.test(name)) return true;
  const text = joinTexts(message[name]);
  if (!/\p{L}/u.test(text) && hasContentKey(message)) return false;
  const read = joinTurnText(turnsOfMessages([hasContentKey(message) ? message : { ...message, content: null }]));
  if (read && holdsText(read, text)) return false;
  const isUnclear = read
    ? !isNote &&
      (!isVersion || place === "reasoning") &&
      (place !== undefined || typeof message[name] === "string") &&
      couldBeTurn(text, place)
    : // A message with no words may be empty indeed, and then has an empty content and some ids.
      isProse(text) || place !== undefined || !hasContentKey(message) || !/^[\w.:+-]*$/.test(text.replaceAll("\n", ""));
  if (!isUnclear) return isProse(text);
  throw new UnclearField({ name, text, why: `could hold words of the ${role}`, place, isInMessage: true }, {}, mapping);
}

function couldBeTurn(text: string, place: Place | undefined): boolean {
  return (place !== undefined || text.length > LONGEST_DESCRIPTION) && isProse(text);
}

/** A part of what was read, or all of it in another layout. */
function repeatsTurns(text: string, chats: readonly (readonly Turn[])[]): boolean {
  const join = (turns: readonly Turn[]) => turns.map((turn) => turn.text).join("\n");
  return chats.some((turns) => {
    const read = join(turns);
    const prompt = join(turns.filter(({ role }) => role === "user"));
    // Markers and a template's stock words make a text longer, but not by much.
    const isLaidOut = (part: string) => isProse(part) && text.length < 1.2 * part.length + 200 && holdsText(text, part);
    return holdsText(read, text) || isLaidOut(read) || (text.includes("<|") && isLaidOut(prompt));
  });
}

function isIgnored(name: string, { ignoredFields = [] }: Mapping): boolean {
  return ignoredFields.some((ignored) => `${spellingOfName(name)}.`.startsWith(`${spellingOfName(ignored)}.`));
}
