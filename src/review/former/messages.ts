/** Messages, and chats in one text, as release 0.1.0 read them. Only the words and their order matter here. */
import { getField, type Fields, isFields, toList } from "../../traces/fields";
import { unpackCell } from "../../traces/shapes/cell";
import { isMessage, getRole } from "../../traces/shapes/messages";
import { roleNamed } from "../../traces/shapes/roles";

export interface Message {
  readonly role?: string;
  readonly text: string;
  /** Set where it was cut from a text with turn markers. */
  readonly isMarked?: true;
}

const MARKED =
  /^\s*(?:(?:<\|begin_of_text\|>|<\|endoftext\|>|<bos>|<s>)\s*)*(?=<\|im_start\|>|<\|start_header_id\|>|<start_of_turn>)/;
const HEADERS = [
  /<\|im_start\|>(\w+)\r?\n/,
  /<\|start_header_id\|>(\w+)<\|end_header_id\|>(?:\r?\n){0,2}/,
  /<start_of_turn>(\w+)\r?\n/,
];
const CLOSER = /(?:<\|(?:im_end|eot_id|eom_id|end_of_text|endoftext)\|>|<(?:end_of_turn|eos|pad|\/s)>)$/;

/** Undefined where the value was no chat. */
export function readChat(value: unknown): Message[] | undefined {
  const list = toList(unpackCell(value));
  if (list.some(isMessage)) return list.map(readMessage);
  return typeof value === "string" ? (readMarked(value) ?? readDialogue(value)) : undefined;
}

function readMarked(text: string): Message[] | undefined {
  const rest = MARKED.test(text) ? text.replace(MARKED, "") : "";
  const header = HEADERS.find((pattern) => rest.search(pattern) === 0);
  if (!header) return undefined;
  const messages = pairUp(rest.split(header));
  return (messages.length > 1 && !messages.at(-1)?.text ? messages.slice(0, -1) : messages).map(withoutClosers);
}

function withoutClosers({ role, text }: Message): Message {
  for (let closer; (closer = CLOSER.exec(text.trimEnd().slice(-20)));)
    text = text.trimEnd().slice(0, -closer[0].length);
  return { role, text, isMarked: true };
}

function readDialogue(text: string): Message[] | undefined {
  if (!/^\s*(?:System|Human|User):/.test(text)) return undefined;
  const user = /^\s*Human:/m.test(text) ? "Human" : "User";
  return [2, 1]
    .map((breaks) => pairUp(text.split(new RegExp(`(?:^\\s*|(?:\\r?\\n){${breaks}})(System|${user}|Assistant): ?`))))
    .find((messages) => messages.some(({ role }) => role === "assistant"));
}

function pairUp(parts: readonly string[]): Message[] {
  return parts.flatMap((name, at) => (at % 2 === 1 ? { role: roleNamed(name), text: parts[at + 1] } : []));
}

export function readMessage(message: unknown): Message {
  if (!isFields(message) || !isMessage(message)) return { role: "assistant", text: readContent(message) };
  const role = getRole(message);
  const texts = [
    getField(message, "reasoning_content", "reasoning", "thinking", "thinking_blocks", "reasoning_details"),
    (role === "tool" && getField(message, "error.message")) || getField(message, "content", "value", "text", "parts"),
    getField(message, "refusal"),
    [getField(message, "tool_calls", "function_call") ?? []].flat().map(readCall),
  ];
  return { role, text: readContent(texts) };
}

export function readContent(content: unknown): string {
  if (Array.isArray(content)) return content.map(readContent).join("");
  if (isFields(content)) return readBlock(content);
  return typeof content === "string" || typeof content === "number" ? String(content) : "";
}

function readBlock(block: Fields): string {
  const text = ["text", "thinking", "reasoning", "refusal", "value"]
    .map((key) => block[key])
    .find((part) => typeof part === "string");
  const type = typeof block.type === "string" ? block.type : block.thought ? "thinking" : "text";
  if (/^(?:(?:redacted_)?thinking$|reasoning(?:$|\.))/.test(type)) {
    const isHidden =
      [block.redacted, block.encrypted_content, block.data].some(Boolean) || type === "redacted_thinking";
    const readable = [block.redacted ? "" : text, block.content, block.summary].map(readContent).find(Boolean);
    return readable ?? (isHidden ? "[redacted reasoning]" : "");
  }
  if (/(?:tool_use|_call)$/.test(type))
    return (text ?? readCall(block)) + readContent(getField(block, "error", "result"));
  if (/^(?:(?:mcp_)?tool_result|function_call_output)$/.test(type)) return readContent(block.content ?? block.output);
  if (type.endsWith("_tool_result")) return JSON.stringify(block.content ?? null);
  if (type === "tool_reference") return JSON.stringify(block);
  const medium = /image|audio|video|document|file/.exec(type);
  return medium ? `[${medium[0]}]` : (text ?? "");
}

function readCall(call: unknown): string {
  const asText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  const details = isFields(call) ? (isFields(call.function) ? call.function : call) : {};
  const name = details.name ?? details.function_name ?? details.function;
  return typeof name === "string"
    ? `${name}(${asText(details.arguments ?? details.input ?? details.args ?? {})})`
    : asText(call);
}
