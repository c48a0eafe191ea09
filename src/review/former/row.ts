/**
 * The text of a row's traces as release 0.1.0 read it. Its votes, queues and predictions name a trace by the hash of
 * that text, so this has to stay as it is, however rows come to be read.
 */
import { getField, type Fields, isFields, toList, lookUp } from "../../traces/fields";
import type { Mapping } from "../../traces/mapping";
import { unpackCell } from "../../traces/shapes/cell";
import { isMessage, getRole } from "../../traces/shapes/messages";
import { firstFilled } from "../../traces/shapes/parts";
import { getReplies } from "../../traces/shapes/values";
import { type Message, readChat, readContent, readMessage } from "./messages";

const names = (list: string) => list.split(" ");
const CHATS = names("messages conversations conversation transcript turns request.messages");
const SYSTEMS = names("system system_prompt system_message instructions");
const PROMPTS = names("prompt instruction question query input user");
const THOUGHTS = names("reasoning reasoning_content scratchpad thinking chain_of_thought cot");
const REPLIES = names(
  "completion response generation model_response model_output generated_text output final_output reply assistant completions responses outputs",
);

interface Exchange {
  readonly history?: unknown;
  readonly question?: unknown;
  readonly details?: readonly unknown[];
  readonly thought?: unknown;
}

const join = (messages: readonly Message[]) => messages.map(({ text }) => text).join("");

/** One for each trace, and none for a row that was not read. */
export function readFormerTexts(row: Fields, mapping: Mapping): string[] {
  const system = join(say("system", getField(row, ...SYSTEMS)));
  return readChats(row, mapping).map((chat) => {
    const hasRoom = chat.every(({ role }) => role !== "system" && role !== "text") && !chat.at(0)?.isMarked;
    return (hasRoom ? system : "") + join(chat);
  });
}

function readChats(row: Fields, { textField, promptField, reasoningField }: Mapping): Message[][] {
  const has = (name: string) => lookUp(row, name) !== undefined;
  const getValue = (name?: string) => (name === undefined ? undefined : getField(row, name));
  const whole = (name: string) => [readChat(getValue(name)) ?? [{ role: "text", text: readContent(getValue(name)) }]];
  const answer = (exchange: Exchange, name?: string) =>
    getReplies(name && (lookUp(row, name) ?? "")).map((reply) => readExchange(exchange, reply));

  const hasText = getValue("text") !== undefined;
  const sides = ["chosen", "rejected"].map((name) => lookUp(row, name) ?? undefined);
  const areFlags = sides.every(
    (side) => typeof side !== "object" && /^(?:true|false|yes|no|[\d.]*)$/i.test(readContent(side)),
  );
  if (textField === undefined && !hasText && !sides.includes(undefined) && !areFlags) {
    const question = getField(row, ...PROMPTS, ...CHATS);
    return question === undefined
      ? [...whole("chosen"), ...whole("rejected")]
      : sides.map((side) => readExchange({ question }, side, true));
  }
  if (textField !== undefined || (hasText && !(promptField && REPLIES.some(has)))) {
    const named = { question: getValue(promptField), thought: getValue(reasoningField) };
    return (promptField ?? reasoningField) === undefined
      ? whole(textField ?? "text")
      : answer(named, textField ?? "text");
  }

  const thought = getField(row, ...(reasoningField === undefined ? THOUGHTS : [reasoningField]));
  const reply = isFields(toList(row.choices)[0]) ? "choices" : (firstFilled(row, REPLIES) ?? REPLIES.find(has));
  const chat = promptField === undefined ? CHATS.find((name) => readChat(getValue(name))) : undefined;
  if (chat) {
    const isOpen = reply && (reply === "completion" || readChat(getValue(chat))?.at(-1)?.role !== "assistant");
    return isOpen ? answer({ question: getValue(chat), thought }, reply) : whole(chat);
  }
  const prompt = promptField ?? firstFilled(row, PROMPTS) ?? PROMPTS.find(has);
  const text = reply ?? (has("answer") ? "answer" : undefined);
  if (!prompt) return reply ? answer({}, reply) : [];
  if ((text ?? thought) === undefined) return whole(prompt);
  const details = prompt === "instruction" ? ["input", "context"].map(getValue) : [];
  return answer({ history: getValue("history"), question: getValue(prompt), details, thought }, text);
}

function readExchange(
  { history, question, details = [], thought }: Exchange,
  reply: unknown,
  isSide = false,
): Message[] {
  const chat = readChat(question);
  if (chat && typeof question === "string" && typeof reply === "string" && thought === undefined) {
    const continued = readChat(question + reply);
    if (continued && continued.at(-1)?.role !== "user") return continued;
  }
  const asked = [
    ...toList(unpackCell(history)).flatMap((exchange) => say("user", exchange)),
    ...(chat?.filter(({ role, text }) => text || role !== "assistant") ?? say("user", question)),
    ...details.flatMap((detail) => say("user", detail)),
  ];
  const whole = isSide ? readChat(reply) : undefined;
  if (whole?.some(({ role }) => role === "user"))
    return [...asked.filter(({ role }) => role === "system" && whole[0].role !== "system"), ...whole];
  const answer = say("assistant", reply);
  const isHeld =
    answer.length > 0 && asked.at(-1)?.role === "assistant" && join(asked).trimEnd().endsWith(join(answer).trimEnd());
  return isHeld
    ? asked
    : [...asked, ...say("reasoning", thought).filter(({ text }) => !join(answer).includes(text.trim())), ...answer];
}

function say(role: string, value: unknown): Message[] {
  if (value === undefined) return [];
  const unpacked = [unpackCell(value)].flat();
  const [first] = unpacked;
  const isOwn = isFields(first) && (getRole(first) === role || first.type === "text" || first.type === "thinking");
  const content = isOwn ? unpacked : [value].flat();
  return content.some(isMessage) ? content.map(readMessage) : [{ role, text: readContent(content) }];
}
