/** Rows whose replies are objects, each with its own reasoning, label or score, as UltraFeedback's `completions` are. */
import { getField, type Fields, isFields, findKey } from "../fields";
import { interpretName } from "./field-names";
import { firstFilled, USUAL_NAMES } from "./parts";

const WORDS = ["text", "generated_text", "response", "completion", "output", "content"];
const QUESTIONS = [...USUAL_NAMES.prompt, ...USUAL_NAMES.messages];

/** With one of these, an object is a message, a block, an API's response or a row by itself. */
const OTHER_SHAPES = ["role", "from", "speaker", "type", "object", "message", "choices", ...QUESTIONS];

/** What a sampler notes of each reply. */
const BOOKKEEPING = /^(?:id|index)$|_ids$|logprob|_reason$/;

interface ReplyObjects {
  readonly field: string;
  readonly replies: readonly Fields[];
  /** The key with a reply's words, and its other keys. */
  readonly words: string;
  readonly others: readonly string[];
}

export function hasReplyObjects(row: Fields): boolean {
  return findReplyObjects(row) !== undefined;
}

/** Each of the replies' other keys becomes a field of the row, with a value for each reply. */
export function spreadReplyObjects(row: Fields): Fields[] {
  const found = findReplyObjects(row);
  if (!found) return [row];
  const { field, replies, words, others } = found;
  const collect = (pick: (reply: Fields) => unknown) => (replies.length > 1 ? replies.map(pick) : pick(replies[0]));
  const columns = others.map((key): [string, unknown] => [
    findKey(row, key) === undefined ? key : `${field}.${key}`,
    collect((reply) => reply[key] ?? null),
  ]);
  const withText = (reply: Fields) => ({ ...reply, text: reply[words] });
  const spoken = Array.isArray(row[field]) ? replies.map(withText) : withText(replies[0]);
  // Whether reasoning comes before or after the words is a sign of whose it is.
  const at = Object.keys(replies[0])
    .filter((key) => key === words || others.includes(key))
    .indexOf(words);
  const spread = columns.toSpliced(at, 0, [field, spoken]);
  return [Object.fromEntries(Object.entries(row).flatMap((entry) => (entry[0] === field ? spread : [entry])))];
}

function findReplyObjects(row: Fields): ReplyObjects | undefined {
  const name = firstFilled(row, USUAL_NAMES.reply);
  const field = name && findKey(row, name);
  if (!field || typeof row[field] !== "object" || !firstFilled(row, QUESTIONS)) return undefined;
  const replies = [row[field]].flat();
  if (replies.length === 0 || !replies.every(isFields) || getField(replies[0], ...OTHER_SHAPES) !== undefined)
    return undefined;
  const words = WORDS.find((key) => replies.every((reply) => typeof reply[key] === "string"));
  if (!words) return undefined;
  const others = [...new Set(replies.flatMap(Object.keys))].filter((key) => key !== words && !BOOKKEEPING.test(key));
  // What else one object holds is a field already, by its path.
  const isLost = (key: string) => Array.isArray(row[field]) || interpretName(key).place === "reasoning";
  return words !== "text" || others.some(isLost) ? { field, replies, words, others } : undefined;
}
