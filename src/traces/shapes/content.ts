/** A message's content: a text, or blocks as OpenAI, Anthropic, Inspect and ATIF write them. */
import { TraceError } from "../../store/errors";
import { sha256 } from "../../store/hash";
import { getField, type Fields, isFields, toCanonicalJson } from "../fields";
import type { Role, Turn } from "../trace";
import { asResult, readCall, readCallsInContent } from "./calls";
import { readHarmonyReply } from "./harmony";
import { splitReasoning } from "./reasoning-tags";

const MEDIA = /^(?:input_|output_)?(image|audio|video|document|file)(?:_url|_file)?$/;
const HIDDEN_REASONING: Turn = { role: "reasoning", text: "[redacted reasoning]", fromField: true };

/** Content of a kind that is not understood is an error, since leaving it out would change the numbers unseen. */
export function turnsOfContent(role: Role, content: unknown): Turn[] {
  if (content === undefined || content === null) return [];
  if (typeof content === "string" && role === "reasoning") return [{ role, text: content, fromField: true }];
  if (typeof content === "string")
    return (role === "assistant" ? readHarmonyReply(content) : undefined) ?? splitReasoning({ role, text: content });
  if (typeof content === "number") return [{ role, text: String(content) }];
  if (Array.isArray(content)) return content.flatMap((block) => turnsOfContent(role, block));
  if (isFields(content)) return turnsOfBlock(role, content);
  throw new TraceError(`has ${JSON.stringify(content)} where text should be`);
}

function turnsOfBlock(role: Role, block: Fields): Turn[] {
  const text = [block.text, block.thinking, block.reasoning, block.refusal, block.value].find(
    (value) => typeof value === "string",
  );
  // Gemini's parts have no type.
  const untyped = typeof block.text === "string" ? (block.thought === true ? "thinking" : "text") : "";
  const type = typeof block.type === "string" ? block.type.replace(/^reasoning\..+/, "reasoning") : untyped;
  switch (type) {
    case "text":
    case "input_text":
    case "output_text":
    case "summary_text":
    case "reasoning_text":
    case "refusal":
      if (text !== undefined) return turnsOfContent(role, text);
      break;
    case "thinking":
    case "reasoning":
      return turnsOfReasoning(block, text);
    case "redacted_thinking":
      return [HIDDEN_REASONING];
    case "tool_call":
    case "tool_use":
    case "server_tool_use":
    case "mcp_tool_use":
    case "function_call":
      // A tool that ran on the provider's side has its result in the same block.
      return [
        ...(text === undefined ? [readCall(role, block)] : (readCallsInContent(text, role) ?? [{ role, text }])),
        ...asResult(turnsOfContent("tool", getField(block, "error", "result")), { ...block, call_id: block.id }),
      ];
    case "tool_result":
    case "mcp_tool_result":
    case "function_call_output": {
      const turns = turnsOfContent("tool", block.content ?? block.output);
      return asResult(turns.length > 0 ? turns : [{ role: "tool", text: "" }], block);
    }
    case "tool_reference":
      return [{ role, text: JSON.stringify(block) }];
  }
  if (type.endsWith("_tool_result"))
    return asResult([{ role: "tool", text: JSON.stringify(block.content ?? null) }], block);
  const medium = MEDIA.exec(type)?.[1];
  if (medium) return [{ role, text: `[${medium}]`, mediaHash: sha256(toCanonicalJson(block)) }];
  const what = type
    ? `a block of type "${type}"`
    : `an object of ${Object.keys(block).slice(0, 5).join(", ") || "nothing"}`;
  throw new TraceError(`has ${what}, which cannot be read as text`);
}

/** Providers that hide the reasoning give a summary or nothing, and Inspect then keeps the encrypted form as the text. */
function turnsOfReasoning(block: Fields, text: string | undefined): Turn[] {
  const readable = [block.redacted ? undefined : text, block.content, block.summary]
    .map((content) => turnsOfContent("reasoning", content))
    .find((turns) => turns.some((turn) => turn.text));
  return readable ?? (block.redacted || block.encrypted_content || block.data ? [HIDDEN_REASONING] : []);
}
