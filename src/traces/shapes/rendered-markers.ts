/** The templates that have a marker of its own for each change of speaker: DeepSeek's, and Mistral's and Llama 2's. */
import type { Role, Turn } from "../trace";

/** Where a turn lies in a rendered text. */
export interface RenderedTurnRange extends Pick<Turn, "role" | "continues" | "fromField" | "result"> {
  readonly start: number;
  readonly end: number;
  /** Set where the markers before it have been stripped, so that the text cannot be fed as it is. */
  readonly isUnmarked?: true;
}

/** For each marker, who speaks after it. Any other only parts one message, as between a call's name and arguments. */
type Speakers = Readonly<Partial<Record<string, Role>>>;

const DEEPSEEK: Speakers = {
  "<｜begin▁of▁sentence｜>": "system",
  "<｜User｜>": "user",
  "<｜Assistant｜>": "assistant",
  "<｜tool▁output▁begin｜>": "tool",
  "<｜tool▁output▁end｜>": "assistant",
};

const MISTRAL: Speakers = {
  "[SYSTEM_PROMPT]": "system",
  "[AVAILABLE_TOOLS]": "system",
  "<<SYS>>": "system",
  "<</SYS>>": "user",
  "[INST]": "user",
  "[/INST]": "assistant",
  "[THINK]": "reasoning",
  "[/THINK]": "assistant",
  "[TOOL_RESULTS]": "tool",
  "[/TOOL_RESULTS]": "assistant",
};

const DEEPSEEK_MARKER = /<｜[\w▁]+｜>/g;
const MISTRAL_MARKER =
  /<\/?s>(?=\s*(?:$|<\/?s>|\[[A-Z_]+\]))|<<\/?SYS>>|\[(?:\/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_RESULTS|THINK)|TOOL_CALLS|TOOL_CONTENT|CALL_ID|ARGS)\]/g;

/** Where the BOS has been left out, a system prompt has no marker, and runs straight into the user's. */
const DEEPSEEK_OPENING = /^\s*(?:<｜begin▁of▁sentence｜>|<｜User｜>)|(?<![ "'`])<｜User｜>/;
const MISTRAL_OPENING = /^\s*(?:<s>\s*)*\[(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS)\]/;

export function cutDeepSeek(text: string): RenderedTurnRange[] {
  const isChat = text.includes("<｜User｜>") && DEEPSEEK_OPENING.test(text);
  return isChat ? cutAtMarkers(text, DEEPSEEK_MARKER, DEEPSEEK) : [];
}

/** These templates put spaces around their markers. */
export function cutMistral(text: string): RenderedTurnRange[] {
  if (!MISTRAL_OPENING.test(text) || !text.includes("[/INST]")) return [];
  return cutAtMarkers(text, MISTRAL_MARKER, MISTRAL).map((range) => {
    const body = text.slice(range.start, range.end);
    const end = range.start + body.trimEnd().length;
    return {
      ...range,
      start: end - body.trim().length,
      end,
      ...(range.role === "reasoning" && { fromField: true }),
    };
  });
}

function cutAtMarkers(text: string, marker: RegExp, speakers: Speakers): RenderedTurnRange[] {
  const ranges: RenderedTurnRange[] = [];
  let [role, start, continues]: [Role, number, boolean] = ["system", 0, false];
  for (const { 0: name, index: end } of [...text.matchAll(marker), { 0: "", index: text.length }]) {
    if (text.slice(start, end).trim()) {
      ranges.push({ role, start, end, ...(continues && { continues }) });
      continues = true;
    }
    const next = speakers[name];
    if (next) [role, continues] = [next, continues && isModel(role) && isModel(next)];
    start = end + name.length;
  }
  return ranges;
}

function isModel(role: Role): boolean {
  return role === "assistant" || role === "reasoning";
}
