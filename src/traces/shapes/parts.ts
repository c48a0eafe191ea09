/** Tells which of a row's fields hold its turns: a text, messages, or a prompt with its reply. */
import { getField, type Fields, isFields, listLeaves, listPresent, lookUp, spellingOfName } from "../fields";
import type { Mapping } from "../mapping";
import { unpackCell } from "./cell";
import { interpretName } from "./field-names";
import { isSpoken } from "./messages";
import { holdsText, isProse, joinTexts } from "./prose";
import { parseChat, isResponse, getReplies } from "./values";

/** In each list, an earlier name wins. */
export const USUAL_NAMES = {
  messages: ["messages", "conversations", "conversation", "transcript", "turns", "request.messages"],
  system: ["system", "system_prompt", "system_message", "instructions", "system_instruction", "sys_prompt"],
  history: ["history", "chat_history", "conversation_history"],
  context: ["input", "context", "contexts", "retrieved_contexts", "passage", "passages", "document", "documents"],
  prompt: ["prompt", "instruction", "question", "query", "input", "user", "user_prompt", "user_message", "user_input"],
  reasoning: [
    ...["reasoning", "reasoning_content", "scratchpad", "thinking", "chain_of_thought", "cot", "thinking_content"],
    ...["reasoning_trace", "model_reasoning"],
  ],
  reply: [
    ...["completion", "response", "generation", "model_response", "model_output", "generated_text", "output"],
    ...["final_output", "reply", "assistant", "completions", "responses", "outputs", "assistant_response"],
  ],
  label: ["label", "final_label", "gold_label", "true_label", "metadata.label"],
};

const KNOWN = new Set([...Object.values(USUAL_NAMES).flat(), "id", "answer", "text"]);

/** The names of the fields that a row's turns are in. */
export interface Parts {
  readonly system?: string;
  /** Set where the user named it, so that it is fed even before a bare text or another system prompt. */
  readonly isSystemNamed?: true;
  /** Earlier exchanges, as pairs of texts or as messages. */
  readonly history?: string;
  /** The parts of one message, or a chat. */
  readonly prompt?: readonly string[];
  readonly reasoning?: string;
  readonly text?: string;
}

export function isUsualName(name: string): boolean {
  return KNOWN.has(spellingOfName(name));
}

export function firstFilled(row: Fields, names: readonly string[]): string | undefined {
  return listPresent(row, names).find((name) => getField(row, name) !== undefined);
}

/** Undefined where the row has none of the usual fields, or not the one that the user named. */
export function splitRowParts(row: Fields, mapping: Mapping): Parts | undefined {
  const { textField, promptField, reasoningField, contextFields = [] } = mapping;
  const { system, isSystemNamed } = findSystem(row, mapping);
  const asWhole = (text: string): Parts => {
    const prompt = [...contextFields, ...(promptField === undefined ? [] : [promptField])];
    return { system, isSystemNamed, prompt: prompt.length > 0 ? prompt : undefined, reasoning: reasoningField, text };
  };
  if (textField !== undefined) return lookUp(row, textField) === undefined ? undefined : asWhole(textField);
  if (isExcerpt(row, mapping)) return asWhole("text");

  const has = (name: string) => lookUp(row, name) !== undefined;
  const asExchange = (asked: string, text: string | undefined): Parts => {
    const { history, prompt } = findPromptParts(row, asked, mapping);
    const reasoning =
      reasoningField ?? listPresent(row, USUAL_NAMES.reasoning).find((name) => !isSwitch(getField(row, name) ?? false));
    return { system, isSystemNamed, history, prompt, reasoning, text };
  };
  // A reply that is empty is still the reply.
  const reply = isResponse(row)
    ? "choices"
    : (firstFilled(row, USUAL_NAMES.reply) ?? listPresent(row, USUAL_NAMES.reply).find(has));
  const asChat = (chat: string) => {
    const isOpen = reply && (reply === "completion" || parseChat(getField(row, chat))?.at(-1)?.role !== "assistant");
    return isOpen ? asExchange(chat, reply) : asWhole(chat);
  };
  // A text that is laid out as a chat is what was fed, and so takes precedence over the messages that it was made from.
  const chat =
    promptField === undefined ? listPresent(row, CHATS).find((name) => parseChat(getField(row, name))) : undefined;
  if (chat) return asChat(chat);

  const text = getField(row, "text");
  const prompt = promptField ?? firstFilled(row, USUAL_NAMES.prompt);
  if (text !== undefined) {
    const said = reply && getField(row, reply);
    if (prompt && said !== undefined) return asExchange(prompt, reply);
    // Under the plainest names, a word or two is a file's name or a class.
    const isSaid = (name: string) => !["input", "output"].includes(name) || isProse(joinTexts(getField(row, name)));
    if (prompt && (prompt === promptField || (!MAY_ASK_OF_TEXT.includes(prompt) && isSaid(prompt))))
      return asExchange(prompt, "text");
    const isPrompt =
      reply && said !== undefined && isSaid(reply) && !holdsText(joinTexts(text), joinTexts(getReplies(said)));
    return isPrompt ? asExchange("text", reply) : asWhole("text");
  }

  const asked = prompt ?? USUAL_NAMES.prompt.find(has);
  if (asked && !reply && has("answer") && !hasOnlyUsualTexts(row)) return undefined;
  const exchange = asked && asExchange(asked, reply ?? (has("answer") ? "answer" : undefined));
  if (exchange && (exchange.text ?? exchange.reasoning)) return exchange;
  if (asked && parseChat(getField(row, asked))) return asWhole(asked);
  if (reply && (reply === "choices" || isResponse(getField(row, reply))))
    return { system, isSystemNamed, prompt: [], text: reply };
  const [only, ...others] = listChatFields(row);
  if (only && others.length === 0) return asChat(only);
  return lookUp(row, "text") === "" ? { text: "text" } : undefined;
}

export function findSystem(row: Fields, { systemField }: Mapping): Parts {
  if (systemField === undefined) return { system: firstFilled(row, USUAL_NAMES.system) };
  return getField(row, systemField) === undefined ? {} : { system: systemField, isSystemNamed: true };
}

/** Under a name such as `thinking`, a row may only say whether the model was to think, or how much. */
function isSwitch(value: unknown): boolean {
  return (
    typeof value === "boolean" ||
    (typeof value === "string" && /^(?:true|false|on|off|(?:en|dis)abled|none|low|medium|high)$/i.test(value))
  );
}

const CHATS = ["text", ...USUAL_NAMES.messages];

/** Beside these, `text` is as often what is asked about, or a post with its author, as it is the reply. */
const MAY_ASK_OF_TEXT = ["question", "query", "user"];

/** A dataset that copies the reasoning into `text` has named the part of the conversation that it is about. */
export function isExcerpt(row: Fields, { promptField }: Mapping): boolean {
  const text = getField(row, "text");
  return text !== undefined && promptField === undefined && text === getField(row, ...USUAL_NAMES.reasoning);
}

/** A context goes before its question. Alpaca's and Dolly's goes after the instruction, as does any `input`. */
export function findPromptParts(row: Fields, prompt: string, { contextFields = [] }: Mapping): Parts {
  const question = getField(row, prompt);
  const isText = typeof question === "string" && !parseChat(question);
  const earlier = isText ? ["context"].find((name) => isChat(getField(row, name))) : undefined;
  const contexts = listPresent(row, USUAL_NAMES.context).filter((name) => {
    const value = isText && name !== prompt && name !== earlier ? getField(row, name) : undefined;
    if (value === undefined || contextFields.includes(name)) return false;
    if (prompt === "instruction" && (name === "input" || name === "context")) return true;
    const isTexts = [value].flat().every((part) => typeof part === "string");
    const [context, asked] = [joinTexts(value), joinTexts(question)];
    return isTexts && isProse(context) && !holdsText(asked, context) && !context.includes(asked);
  });
  const after = contexts.filter((name) => prompt === "instruction" || name === "input");
  return {
    history:
      isText || question === undefined
        ? (listPresent(row, USUAL_NAMES.history).find((name) => isHistory(getField(row, name))) ?? earlier)
        : undefined,
    prompt: [...contextFields, ...contexts.filter((name) => !after.includes(name)), prompt, ...after],
  };
}

/** Any other text under such a name has no speakers, and is asked about. */
function isHistory(value: unknown): boolean {
  return Array.isArray(unpackCell(value)) || (typeof value === "string" && parseChat(value) !== undefined);
}

/** Stricter than a list of messages under a usual name has to be, since a list of people has roles too. */
export function isChat(value: unknown): boolean {
  const list = unpackCell(value);
  return Array.isArray(list) && list.length > 0 && list.filter(isSpoken).length > list.length / 2;
}

function listChatFields(row: Fields): string[] {
  return listLeaves(row).flatMap(([name, value]) => (isChat(value) && !interpretName(name).isJudges ? name : []));
}

/** Beside a text of another name, `answer` may be the dataset's, and that text the model's. */
function hasOnlyUsualTexts(row: Fields): boolean {
  return Object.entries(row).every(
    ([key, value]) => isUsualName(key) || !(typeof value === "string" || Array.isArray(value) || isFields(value)),
  );
}
