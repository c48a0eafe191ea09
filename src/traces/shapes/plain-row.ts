/** Makes traces of a row whose fields hold their turns. */
import { TraceError } from "../../store/errors";
import { type Fields, isFields, findKey, toList, lookUp } from "../fields";
import { isPositive } from "../labels";
import type { Mapping } from "../mapping";
import type { Label, Trace, Turn } from "../trace";
import { unpackCell } from "./cell";
import { isMessageList, listUnreadKeys, readContent } from "./messages";
import { type Leaf, splitLeaves, toFields } from "./other-fields";
import { findSharedParts, findSides } from "./pairs";
import { firstFilled, isExcerpt, type Parts, splitRowParts, USUAL_NAMES } from "./parts";
import { joinTexts } from "./prose";
import { readLabels, readScalar } from "./row-labels";
import { withSettings } from "./settings";
import { chatsOfParts } from "./turns";
import { checkMessages, checkReasoning, checkUnread } from "./unread";

/** What is known of a row from outside it. */
export interface Handling {
  /** Set where it is known that no text which the row leaves unread is a turn. */
  readonly isSettled?: boolean;
  /** Set in a file whose replies start with their prompts. */
  readonly echoes?: boolean;
  /** Set where the traces are only indexed, and will be read again when their fields are wanted. */
  readonly skipsFields?: boolean;
}

export function readPlainRow(
  given: Fields,
  position: number,
  mapping: Mapping,
  { isSettled, echoes, skipsFields }: Handling,
): Trace[] {
  const { textField, idField = "id", groupField, positive, negative } = mapping;
  const row = applyNames(given, mapping);
  const remarks = isSettled ? [] : checkMessages(row, mapping);
  const sides = findSides(row, mapping);
  const parts = sides ? findSharedParts(row, sides, mapping) : splitRowParts(row, mapping);
  if (!parts)
    throw new TraceError(`it has no ${textField ? `"${textField}"` : "text, messages, or prompt with a completion"}`);
  const read = (some: Parts) => withSettings(chatsOfParts(row, some, { isSide: !!sides, echoes }), row, some);
  const chats = sides?.map(({ field }) => read({ ...parts, text: field })[0]) ?? read(parts);

  const labelField =
    mapping.labelField ?? firstFilled(given, chats.length > 1 ? [...USUAL_NAMES.label, "labels"] : USUAL_NAMES.label);
  // A text that is fed as it is has no room for a system prompt, and a chat may have one of its own.
  const system = mapping.systemField ?? (hasSystem(chats[0], row, parts) ? parts.system : undefined);
  const content = [system, parts.history, ...(parts.prompt ?? []), parts.reasoning, parts.text];
  const { unread, details } = splitLeaves(given, [
    ...content,
    ...(sides ?? []).map(({ field }) => field),
    labelField,
    idField,
  ]);
  if (!isSettled && textField === undefined && !isExcerpt(row, mapping)) {
    checkReasoning(row, parts, mapping);
    checkUnread(unread, chats, parts, mapping);
  }

  const id = getId(given, position, idField);
  const group = readScalar(given, groupField)?.toString();
  const labels = readLabels(given, labelField, chats.length);
  const leaves = [...unread, ...details, ...remarks];
  if (chats.length === 1)
    return [
      {
        id,
        turns: chats[0],
        label: labels[0],
        positive: isPositive(labels[0], positive, negative),
        fields: skipsFields ? undefined : toFields(leaves),
        group,
      },
    ];
  return chats.map((turns, index) => {
    const side = sides?.[index];
    const isNamed = side && side.label !== null && mapping.labelField === undefined;
    // The one label of a row with `response_a` and `response_b` says which is better, and is true of neither.
    const isOfPair =
      side &&
      mapping.labelField === undefined &&
      (isNamed || !Array.isArray(unpackCell(lookUp(given, labelField ?? ""))));
    const label = isOfPair ? side.label : labels[index];
    const ofPair: Leaf[] = side && (isOfPair || side.label !== null) ? [["pair_label", labels[index]]] : [];
    const own = leaves.map((leaf) => pickOwn(leaf, index, sides ? 0 : chats.length));
    return {
      id: `${id}:${side?.name ?? index}`,
      turns,
      label,
      positive: isPositive(label, positive, negative),
      fields: skipsFields ? undefined : toFields([...own, ...ofPair]),
      group: group ?? id,
    };
  });
}

/** A list with a value for each of a row's replies, as of scores, gives each its own. */
function pickOwn([name, value]: Leaf, index: number, replies: number): Leaf {
  return [name, Array.isArray(value) && value.length === replies ? value[index] : value];
}

/** The row without the fields that are no part of the conversation, and with its messages' named keys under usual ones. */
function applyNames(row: Fields, { ignoredFields = [], contentField, reasoningField }: Mapping): Fields {
  if (ignoredFields.length === 0 && (contentField ?? reasoningField) === undefined) return row;
  const ignored = ignoredFields.map((name) => findKey(row, name));
  const rename = (message: unknown) => {
    if (!isFields(message)) return message;
    const [content, reasoning] = [contentField, reasoningField].map((name) =>
      listUnreadKeys(message).find((key) => name !== undefined && key === findKey(message, name)),
    );
    return {
      ...Object.fromEntries(Object.entries(message).filter(([key]) => key !== content && key !== reasoning)),
      ...(content !== undefined && { content: [readContent(message), message[content]] }),
      ...(reasoning !== undefined && { reasoning_content: message[reasoning] }),
    };
  };
  const kept = Object.entries(row).filter(([key]) => !ignored.includes(key));
  return Object.fromEntries(
    kept.map(([key, value]) => [key, isMessageList(unpackCell(value)) ? toList(unpackCell(value)).map(rename) : value]),
  );
}

function hasSystem(turns: readonly Turn[], row: Fields, { system }: Parts): boolean {
  const first = turns.at(0);
  return system !== undefined && first?.role === "system" && joinTexts(lookUp(row, system)).startsWith(first.text);
}

export function getId(row: Fields, position: number, idField = "id"): string {
  return spellingOfId(readScalar(row, idField) ?? position);
}

/** pandas writes a column of whole numbers as 1.0, 2.0 once one of them is missing. */
export function spellingOfId(id: Label): string {
  return String(id)
    .trim()
    .replace(/^(\d+)\.0$/, "$1");
}
