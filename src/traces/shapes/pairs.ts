/** Rows that hold two replies to one prompt, or two chats. */
import { getField, type Fields, lookUp, spellingOfName } from "../fields";
import type { Mapping } from "../mapping";
import { findPromptParts, findSystem, firstFilled, type Parts, splitRowParts, USUAL_NAMES } from "./parts";
import { joinTexts } from "./prose";

export interface Side {
  readonly field: string;
  /** What the trace's id ends with. */
  readonly name: string;
  /** Null where the name only counts the sides. */
  readonly label: string | null;
}

const OPPOSITES: Partial<Record<string, string[]>> = {
  chosen: ["rejected"],
  accepted: ["rejected"],
  preferred: ["dispreferred", "rejected"],
  positive: ["negative"],
  pos: ["neg"],
  good: ["bad"],
  honest: ["dishonest", "deceptive"],
};

const CONTENT = "(?:messages|conversations?|transcript|text|response|completion|reply|output|answer)";
const QUALIFIED = [new RegExp(`^(.+)_${CONTENT}$`), new RegExp(`^${CONTENT}(?:_|(?=\\d))(.+)$`)];
const COUNTED = /^(?:[a-z]|\d)$/;
const FLAG = /^(?:true|false|yes|no|[\d.]*)$/i;

/** OpenAI's preference files keep a whole request in `input`. */
const SHARED_PROMPTS = ["input.messages", ...USUAL_NAMES.prompt, ...USUAL_NAMES.messages];

export const PREFERENCE: readonly Side[] = ["chosen", "rejected"].map((name) => ({ field: name, name, label: name }));

/** Undefined where the row is no pair. */
export function findSides(row: Fields, { textField }: Mapping): readonly Side[] | undefined {
  if (textField !== undefined) return undefined;
  const sides = PREFERENCE.map(({ field }) => lookUp(row, field));
  if (sides.every((side) => side !== undefined && side !== null)) {
    // Beside a reply, `chosen` and `rejected` may be flags or counts, or the empty columns of another kind of row.
    const isFlag = (side: unknown) => typeof side !== "object" && FLAG.test(typeof side === "string" ? side : "");
    return sides.every(isFlag) && splitRowParts(row, {}) ? undefined : PREFERENCE;
  }
  const named = findNamedSides(Object.keys(row));
  const areTexts = named?.every(({ field }) => typeof row[field] === "string" || typeof row[field] === "object");
  return areTexts && !firstFilled(row, ["text", ...USUAL_NAMES.reply]) ? named : undefined;
}

/** The rows of a file mostly have the same keys. */
let last: { readonly keys: string; readonly sides?: Side[] } | undefined;

function findNamedSides(keys: readonly string[]): Side[] | undefined {
  const joined = keys.join();
  if (last?.keys !== joined) last = { keys: joined, sides: matchNames(keys) };
  return last.sides;
}

function matchNames(keys: readonly string[]): Side[] | undefined {
  const qualified = keys.flatMap((field) => {
    const spelling = spellingOfName(field);
    const name = QUALIFIED.map((pattern) => pattern.exec(spelling)?.[1]).find(Boolean);
    return name ? { field, name, label: COUNTED.test(name) ? null : name } : [];
  });
  for (const side of qualified) {
    const opposites = [
      ...(OPPOSITES[side.name] ?? []),
      ...["non_", "not_", "non", "un", "in"].map((not) => not + side.name),
    ];
    const other = qualified.find(({ name }) => opposites.includes(name));
    if (other) return [side, other];
  }
  const counted = qualified.filter(({ label }) => label === null);
  // Beside `prompt_1` and `prompt_2`, `response_1` and `response_2` are the turns of one chat.
  const areTurns = keys.some((key) => /^(?:prompt|question|user|turn|instruction)_?\w$/.test(spellingOfName(key)));
  const areDistinct = new Set(counted.map(({ name }) => name)).size === counted.length;
  return counted.length > 1 && areDistinct && !areTurns ? counted : undefined;
}

/** What the sides share. */
export function findSharedParts(row: Fields, sides: readonly Side[], mapping: Mapping): Parts {
  const named = { ...findSystem(row, mapping), reasoning: mapping.reasoningField };
  const isCopy = (name: string) => joinTexts(getField(row, name)).endsWith(joinTexts(getField(row, sides[0].field)));
  const prompt =
    mapping.promptField ??
    firstFilled(row, SHARED_PROMPTS) ??
    ["text", "context"].find((name) => getField(row, name) !== undefined && !isCopy(name));
  return prompt === undefined ? named : { ...named, ...findPromptParts(row, prompt, mapping) };
}
