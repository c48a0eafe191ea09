/** Makes turns of the fields that hold them. */
import { TraceError } from "../../store/errors";
import { bareTextTurns } from "../bare-text";
import { getField, type Fields, isFields, toList, lookUp } from "../fields";
import { type Role, joinTurnText, type Turn } from "../trace";
import { unpackCell, unpackList } from "./cell";
import { turnsOfContent } from "./content";
import { isMessage, getRole, turnsOfMessages } from "./messages";
import type { Parts } from "./parts";
import { isPhrase } from "./prose";
import { parseChat, getReplies } from "./values";

interface Repetition {
  /** Set where a reply may be the whole chat, as a side of a preference pair is. */
  readonly isSide?: boolean;
  /** Set in a file whose replies start with their prompts. */
  readonly echoes?: boolean;
}

/** As transformers' pipelines and `tokenizer.decode` give them, these hold the prompt before the reply. */
const WHOLE_TEXTS = ["generated_text", "text"];

/** The turns of a trace for each reply that the row holds. */
export function chatsOfParts(row: Fields, parts: Parts, repetition: Repetition): Turn[][] {
  const { system, prompt, reasoning, text } = parts;
  const value = text === undefined ? undefined : (lookUp(row, text) ?? "");
  const replies = (prompt ?? reasoning) === undefined ? [] : getReplies(unpackReplies(value, text));
  // A list with a text for each of several replies gives each its own.
  const readOwn = (name: string | undefined, index: number): unknown => {
    const shared = name === undefined ? undefined : getField(row, name);
    const list = replies.length > 1 ? unpackList(shared) : undefined;
    return list?.length === replies.length && !list.some(isFields) ? (list[index] ?? undefined) : shared;
  };
  const chats =
    replies.length === 0
      ? [turnsOfWhole(value, text)]
      : replies.map((written, index) =>
          turnsOfExchange(row, parts, { written, thought: readOwn(reasoning, index) }, repetition),
        );
  // Anthropic's API keeps the system prompt beside the messages. A text that is fed as it is has no room for one.
  const takesSystem = (turns: Turn[]) =>
    turns.at(0)?.before === undefined && !turns.some(({ role }) => role === "system" || role === "text");
  const asReply = (turn: Turn): Turn => (turn.role === "text" ? { ...turn, role: "assistant" } : turn);
  return chats.map((turns, index) =>
    system && (parts.isSystemNamed ?? takesSystem(turns))
      ? [...said("system", readOwn(system, index)), ...turns.map(asReply)]
      : turns,
  );
}

/** A table keeps a list of replies as a text. Under a name for one reply, that text is what the model wrote. */
function unpackReplies(value: unknown, name = ""): unknown {
  const list = /^(?:completion|response|output)s$/i.test(name) ? unpackList(value) : undefined;
  return list?.length && list.every((reply) => typeof reply === "string") ? list : value;
}

/** A prompt of a word or two starts many a reply, as "Hi" does "Hi there". */
export function isEcho(prompt: unknown, reply: unknown): boolean {
  return typeof prompt === "string" && isPhrase(prompt) && withoutEcho(prompt, reply) !== reply;
}

function withoutEcho(prompt: unknown, reply: unknown): unknown {
  if (typeof prompt !== "string" || typeof reply !== "string") return reply;
  if (reply.startsWith(prompt)) return reply.slice(prompt.length);
  // Decoding may add a BOS, and change the white space at the ends.
  const decoded = reply.replace(/^\s*(?:<s>|<bos>|<\|begin_of_text\|>|<\|endoftext\|>)?\s*/, "");
  return decoded.startsWith(prompt.trim()) ? decoded.slice(prompt.trim().length) : reply;
}

function turnsOfWhole(value: unknown, name = "text"): Turn[] {
  const turns = parseChat(value) ?? (typeof value === "string" ? bareTextTurns(value) : undefined);
  if (turns) return turns;
  throw new TraceError(`"${name}" is neither a text nor a list of messages`);
}

function turnsOfExchange(
  row: Fields,
  { history, prompt = [], text: field = "" }: Parts,
  { written, thought }: { readonly written: unknown; readonly thought: unknown },
  { isSide, echoes }: Repetition,
): Turn[] {
  const values = prompt.map((name) => getField(row, name));
  const question = values.find(parseChat) ?? values.at(0);
  const chat = parseChat(question);
  const reply =
    echoes || (WHOLE_TEXTS.includes(field) && isEcho(question, written)) ? withoutEcho(question, written) : written;
  // The reply goes on from a prompt that has been laid out as a chat.
  if (chat && typeof question === "string" && typeof reply === "string" && thought === undefined) {
    const whole = parseChat(question + reply);
    if (whole && whole.at(-1)?.role !== "user") return whole;
  }

  const rest = values.filter((value) => !chat || value !== question).flatMap((value) => said("user", value));
  const asked = [
    ...readHistory(history && getField(row, history)),
    ...withContext(chat?.filter(({ role, text }) => text || role !== "assistant") ?? [], rest),
  ];
  const whole = parseChat(reply);
  const firstAsked = (turns: readonly Turn[]) => turns.find(({ role }) => role === "user")?.text.trim();
  const opening = whole && firstAsked(whole);
  if (whole && opening !== undefined && (isSide || asked.length === 0 || opening === firstAsked(asked)))
    return [
      ...asked.filter(({ role }) => role === "system" && whole[0].role !== "system"),
      ...withReasoning(whole, said("reasoning", thought)),
    ];
  // Messages that are named as the text follow what is named to go before them.
  if (whole && opening !== undefined && typeof reply !== "string")
    return withReasoning(withContext(whole, asked), said("reasoning", thought));

  const answer = said("assistant", reply);
  const thoughts = said("reasoning", thought).filter(({ text }) => !joinTurnText(answer).includes(text.trim()));
  const lastAsked = asked.at(-1);
  if (lastAsked?.role !== "assistant" || answer.length === 0) return [...asked, ...thoughts, ...answer];
  // The chat either ends with this reply already, or with its first words.
  if (joinTurnText(asked).trimEnd().endsWith(joinTurnText(answer).trimEnd())) return asked;
  return [...asked, ...thoughts, { ...answer[0], continues: true, before: "" }, ...answer.slice(1)];
}

/** The texts become one message with a chat's first prompt, before it. */
function withContext(chat: readonly Turn[], texts: readonly Turn[]): Turn[] {
  if (texts.length === 0) return [...chat];
  const start = Math.max(
    chat.findIndex(({ role }) => role !== "system"),
    0,
  );
  const joined = [...texts, ...chat.slice(start, start + 1)];
  return [
    ...chat.slice(0, start),
    ...joined.map((turn, at): Turn =>
      at > 0 && turn.role === "user" && joined[at - 1].role === "user" ? { ...turn, continues: true } : turn,
    ),
    ...chat.slice(start + 1),
  ];
}

/** Reasoning that stands beside a whole chat led to its last reply. */
function withReasoning(chat: Turn[], thoughts: readonly Turn[]): Turn[] {
  const start = chat.findLastIndex(({ role }) => role !== "assistant" && role !== "reasoning") + 1;
  return chat.toSpliced(start, 0, ...thoughts.filter(({ text }) => !joinTurnText(chat).includes(text.trim())));
}

function readHistory(value: unknown): Turn[] {
  const exchanges = unpackCell(value);
  if (typeof exchanges !== "string") return toList(exchanges).flatMap(turnsOfHistory);
  return parseChat(exchanges)?.map(({ role, text }) => ({ role, text })) ?? [];
}

/** LLaMA-Factory's. */
function turnsOfHistory(exchange: unknown): Turn[] {
  if (isMessage(exchange)) return turnsOfMessages([exchange]);
  const [question, reply] = toList(exchange);
  if (reply === undefined) throw new TraceError('its "history" is not a list of prompts with their replies');
  return [...said("user", question), ...said("assistant", reply)];
}

/** A value as one role's words, or as the messages that it is. A text that only looks like another role's stays a text. */
function said(role: Role, value: unknown): Turn[] {
  if (value === undefined) return [];
  if (value && typeof value === "string" && unpackCell(value) === value) return turnsOfContent(role, value);
  const unpacked = [unpackCell(value)].flat();
  const [first] = unpacked;
  const isOwn = isFields(first) && (getRole(first) === role || isBlock(first));
  const content = typeof value === "string" && isOwn ? unpacked : [value].flat();
  return turnsOfMessages(content.some(isMessage) ? content : [{ role, content }]);
}

function isBlock({ type, text, thinking }: Fields): boolean {
  return (type === "text" && typeof text === "string") || (type === "thinking" && typeof thinking === "string");
}
