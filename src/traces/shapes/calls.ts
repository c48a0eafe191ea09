/** Tool calls and their results, as OpenAI, Anthropic, Inspect, ATIF, LLaMA-Factory and OLMo 3 write them. */
import { getField, type Fields, isFields } from "../fields";
import { formatCall, type Role, type ToolCall, type Turn } from "../trace";
import { unpackCell } from "./cell";

/** A call in no known form is kept as text. */
export function readCall(role: Role, value: unknown): Turn {
  const call = parseCall(value);
  if (call) return { role, text: formatCall(call), call };
  return { role, text: typeof value === "string" ? value : JSON.stringify(value), callsAsText: true };
}

/** @param value One call or a list, which a table may keep as a text. */
export function readCalls(role: Role, value: unknown): Turn[] {
  if (value === undefined || value === "[]") return [];
  return readCallsInContent(value, role) ?? [value].flat().map((call) => readCall(role, call));
}

/** Undefined unless the content is nothing but calls. */
export function readCallsInContent(content: unknown, role: Role = "assistant"): Turn[] | undefined {
  const calls = [unpackCell(content)].flat().map(parseCall);
  return calls.every((call) => call !== undefined)
    ? calls.map((call) => ({ role, text: formatCall(call), call }))
    : undefined;
}

function parseCall(value: unknown): ToolCall | undefined {
  if (!isFields(value)) return undefined;
  const details = isFields(value.function) ? value.function : value;
  const name = details.name ?? details.function_name ?? details.function;
  if (typeof name !== "string") return undefined;
  const id = readName(value, "call_id", "tool_call_id", "id");
  const input = details.arguments ?? details.input ?? details.args ?? details.parameters ?? {};
  return { ...(id !== undefined && { id }), name, arguments: input };
}

/** @param source The message or block that the turns are from. */
export function asResult(turns: Turn[], source: Fields): Turn[] {
  const callId = readName(source, "tool_call_id", "tool_use_id", "call_id", "source_call_id", "tool_call_ids.0");
  const name = readName(source, "name", "tool_name", "function");
  if (turns.length === 0 || turns[0].result || (callId ?? name) === undefined) return turns;
  const result = { ...(callId !== undefined && { callId }), ...(name !== undefined && { name }) };
  return turns.with(0, { ...turns[0], result });
}

function readName(source: Fields, ...keys: string[]): string | undefined {
  const name = getField(source, ...keys);
  return typeof name === "string" || typeof name === "number" ? String(name) : undefined;
}
