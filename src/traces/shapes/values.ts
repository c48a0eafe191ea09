/** What one field can hold besides a text: a chat, or a model's response as its API gave it. */
import { isFields, toList, lookUp } from "../fields";
import type { Turn } from "../trace";
import { isResponseObject } from "./api";
import { unpackCell } from "./cell";
import { turnsOfDialogue } from "./dialogue";
import { unfoldExchanges } from "./exchanges";
import { isMessageList, turnsOfMessages } from "./messages";
import { parseRenderedChat } from "./rendered";
import { isItemList, joinItems } from "./responses-items";

/** A row's chat is asked for to tell the row's shape, and then for its turns. */
let last: { readonly value: unknown; readonly turns: Turn[] | undefined } | undefined;

/** Undefined where the value is no chat. */
export function parseChat(value: unknown): Turn[] | undefined {
  if (value === undefined) return undefined;
  if (last?.value === value) return last.turns;
  const cell = unpackCell(value);
  const unpacked = unfoldExchanges(cell) ?? cell;
  const fromText = typeof value === "string" ? (parseRenderedChat(value) ?? turnsOfDialogue(value)) : undefined;
  last = { value, turns: isMessageList(unpacked) ? turnsOfMessages(unpacked) : fromText };
  return last.turns;
}

export function isResponse(value: unknown): boolean {
  return getChoices(value).length > 0 || isResponseObject(value);
}

/** Each reply in a field: OpenAI's `choices`, vLLM's `outputs` and a list of texts hold several. */
export function getReplies(value: unknown): readonly unknown[] {
  if (isResponseObject(value)) return [joinItems(value.output)];
  if (isItemList(value)) return [joinItems(value)];
  const replies = listChoices(value).map((item) =>
    isChoice(item) ? (item.message ?? item.text) : typeof item === "string" ? item : undefined,
  );
  return replies.length > 0 && !replies.includes(undefined) ? replies : [value];
}

/** What {@link getReplies} takes each reply from. */
export function listChoices(value: unknown): readonly unknown[] {
  const choices = getChoices(value);
  return choices.length > 0 ? choices : toList(value);
}

/** A question's `choices` are texts, and are not these. */
function getChoices(value: unknown): readonly unknown[] {
  const choices = isFields(value) ? toList(value.choices ?? lookUp(value, "body.choices")) : [];
  return choices.every((choice) => isChoice(choice) && ("message" in choice || "finish_reason" in choice))
    ? choices
    : [];
}

function isChoice(item: unknown): item is { message?: unknown; text?: unknown } {
  return (
    isFields(item) && !("role" in item || "type" in item) && (isFields(item.message) || typeof item.text === "string")
  );
}
