/** Lists of messages: OpenAI's and Anthropic's, with `role` and `content`, and ShareGPT's, with `from` and `value`. */
import { TraceError } from "../../store/errors";
import { getField, getListedField, type Fields, isFields, findKey, spellingOfName } from "../fields";
import { type Role, joinTurnText, type Turn } from "../trace";
import { asResult, readCall, readCalls, readCallsInContent } from "./calls";
import { turnsOfContent } from "./content";
import { joinItems } from "./responses-items";
import { roleNamed } from "./roles";

const ROLE_FIELDS = ["role", "speaker", "from"];
const REASONING_FIELDS = [
  ...["reasoning_content", "reasoning", "thinking", "thinking_blocks", "reasoning_details"],
  ...["thinking_content", "scratchpad"],
];
const CONTENT_FIELDS = ["content", "value", "text", "parts", "system_prompt"];
const CALL_FIELDS = ["tool_calls", "function_call", "function_calls"];

/** The keys that are read, and those that APIs add to say which message this is. */
const KNOWN_KEYS = new Set([
  ...[...ROLE_FIELDS, ...REASONING_FIELDS, ...CONTENT_FIELDS, ...CALL_FIELDS, "refusal", "tools", "functions"],
  ...[
    "id",
    "name",
    "type",
    "channel",
    "recipient",
    "status",
    "model",
    "source",
    "signature",
    "timestamp",
    "created_at",
  ],
  ...["tool_call_id", "tool_call_ids", "tool_use_id", "call_id", "tool_name", "function", "error"],
]);

/** In LLaMA-Factory's and ms-swift's chats, a message of this role is a call. */
const CALLERS = /^\s*(?:function|tool)_call\s*$/i;

export function isMessage(value: unknown): boolean {
  if (!isFields(value)) return false;
  return getField(value, "role", "speaker") !== undefined || (typeof value.from === "string" && "value" in value);
}

export function isMessageList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.some(isMessage);
}

/** A message beyond doubt: it has a known role, and a place for its words. */
export function isSpoken(value: unknown): value is Fields {
  return isFields(value) && getRole(value) !== undefined && hasContentKey(value);
}

export function hasContentKey(message: Fields): boolean {
  return CONTENT_FIELDS.some((field) => findKey(message, field));
}

export function readContent(message: Fields): unknown {
  return getListedField(message, CONTENT_FIELDS);
}

export function listUnreadKeys(message: Fields): string[] {
  return Object.keys(message).filter((key) => !KNOWN_KEYS.has(key) && !KNOWN_KEYS.has(spellingOfName(key)));
}

export function getRole(message: unknown): Role | undefined {
  const name = isFields(message) ? getListedField(message, ROLE_FIELDS) : undefined;
  return typeof name === "string" ? roleNamed(name) : undefined;
}

export function turnsOfMessages(messages: readonly unknown[]): Turn[] {
  const turns: Turn[] = [];
  joinItems(messages).forEach((message, index) => {
    try {
      for (const turn of turnsOfMessage(message)) turns.push(turn);
    } catch (error) {
      throw error instanceof TraceError ? new TraceError(`message ${index + 1} ${error.message}`) : error;
    }
  });
  return turns;
}

function turnsOfMessage(message: unknown): Turn[] {
  if (!isFields(message)) throw new TraceError("is not an object");
  const name = getListedField(message, ROLE_FIELDS);
  if (typeof name !== "string") throw new TraceError('has no "role"');
  // gpt-oss keeps its reasoning in a channel.
  const role = message.channel === "analysis" && name === "assistant" ? "reasoning" : roleNamed(name);
  if (!role) throw new TraceError(`has the role "${name}", which is none of system, user, assistant and tool`);

  // Inspect shows the model a tool's error in place of its output.
  const content = (role === "tool" && getField(message, "error.message")) || readContent(message);
  const said = (CALLERS.test(name) ? readCallsInContent(content) : undefined) ?? turnsOfContent(role, content);
  const calls = readCalls(role, getListedField(message, CALL_FIELDS));
  const lacksContent = content === undefined && message.content !== "";
  const turns = [
    ...turnsOfContent("reasoning", readReasoning(message)),
    ...(role === "assistant" ? asCall(said, message) : said),
    ...turnsOfContent(role, getField(message, "refusal")),
    ...calls.map((turn): Turn => (lacksContent && turn.call ? { ...turn, lacksContent } : turn)),
  ];
  if (turns.length === 0 && !hasContentKey(message)) throw new TraceError('has no "content"');
  const whole = asOneMessage(role, turns);
  return role === "tool" ? asResult(whole, message) : whole;
}

/** LangChain and LiteLLM keep a provider's own fields apart. */
function readReasoning(message: Fields): unknown {
  const extra = message.additional_kwargs ?? message.provider_specific_fields;
  return (
    getListedField(message, REASONING_FIELDS) ?? (isFields(extra) ? getField(extra, "reasoning_content") : undefined)
  );
}

/** In harmony, what the assistant says to a tool is the arguments of a call. */
function asCall(said: Turn[], { recipient }: Fields): Turn[] {
  if (typeof recipient !== "string" || ["", "all", "user", "assistant"].includes(recipient)) return said;
  return [readCall("assistant", { name: recipient.replace(/^functions\./, ""), arguments: joinTurnText(said) })];
}

function asOneMessage(role: Role, turns: readonly Turn[]): Turn[] {
  const spoken = turns.filter((turn) => turn.text || turn.result);
  if (spoken.length === 0) return [{ role, text: "" }];
  return spoken.map((turn, index) => (index > 0 && !turn.continues ? { ...turn, continues: true } : turn));
}
