import type { Fields } from "../fields";
import type { Turn } from "../trace";

export const CONTENT_COLUMNS = ["tools", "chat_template_kwargs", "text", "messages"];

/** The fields of a row from which these turns are read again. */
export function buildContent(turns: readonly Turn[]): Fields {
  const { tools, functionsText, templateOptions } = turns.at(0) ?? {};
  const options = templateOptions && { chat_template_kwargs: templateOptions };
  if (turns.every(({ role, before }) => role === "text" || before !== undefined)) {
    const text = turns.map(({ before = "", text, after = "" }) => before + text + after).join("");
    return { ...(tools && { tools }), ...options, text };
  }
  const grouped: Turn[][] = [];
  for (const turn of turns) {
    if (turn.continues && grouped.length > 0) grouped[grouped.length - 1].push(turn);
    else grouped.push([turn]);
  }
  const messages = grouped.map(toMessage);
  if (functionsText !== undefined) messages[0] = { ...messages[0], functions: functionsText };
  return { ...(tools && functionsText === undefined && { tools }), ...options, messages };
}

/** A message of several turns has Anthropic's blocks, unless it had no content. */
function toMessage(turns: readonly Turn[]): Fields {
  if (turns.some(({ lacksContent }) => lacksContent) && turns.every(({ call, fromField }) => call ?? fromField)) {
    const [reasoning, calls] = [turns.filter(({ fromField }) => fromField), turns.flatMap(({ call }) => call ?? [])];
    const tool_calls = calls.map(({ id, name, arguments: input }) => ({ id, function: { name, arguments: input } }));
    return { role: "assistant", ...(reasoning.length > 0 && { thinking_blocks: reasoning.map(toBlock) }), tool_calls };
  }
  const speaker = turns.find(({ role }) => role !== "tool" && role !== "reasoning");
  const role = speaker?.role ?? (turns[0].role === "tool" ? "tool" : "assistant");
  const calls = turns.filter(({ callsAsText }) => callsAsText).map(({ text }) => text);
  const blocks: Fields[] = [];
  for (const turn of turns.filter(({ callsAsText }) => !callsAsText)) {
    const last = blocks.at(-1);
    // What was cut at its tags is one text again.
    if (turn.before === "" && last?.type === "text")
      blocks[blocks.length - 1] = { ...last, text: String(last.text) + turn.text };
    else blocks.push(toBlock(turn));
  }
  const isText = blocks.length === 1 && (blocks[0].type === "text" || (role === "tool" && !turns[0].result));
  const content = isText ? (blocks[0].text ?? blocks[0].content) : blocks;
  return { role, content, ...(calls.length > 0 && { function_calls: calls }) };
}

function toBlock({ role, text, call, result, fromField }: Turn): Fields {
  if (call) return { type: "tool_use", id: call.id, name: call.name, input: call.arguments };
  if (role === "tool") return { type: "tool_result", tool_use_id: result?.callId, name: result?.name, content: text };
  return { type: fromField ? "thinking" : "text", text };
}
