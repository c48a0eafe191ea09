/** What a row says of how its chat was fed: the tools, the template's options, and the ids that were sampled. */
import { TraceError } from "../../store/errors";
import { getField, type Fields, isFields, toList, listPresent, spellingOfName } from "../fields";
import type { ChatSettings, Turn } from "../trace";
import { unpackCell, unpackList } from "./cell";
import type { Parts } from "./parts";
import { listChoices } from "./values";

/** Where a row may keep the request that was logged, and ATIF's agent. */
const REQUESTS = ["request", "request.body", "body", "params", "agent"];
/** OpenAI's preference files keep the request in `input`, where other files have a text. */
const HOLDERS = [...REQUESTS, "input"];

/** The variables that public templates read, and that rows give beside their messages. */
const TEMPLATE_OPTIONS = ["enable_thinking", "reasoning_effort", "thinking_budget", "model_identity", "date_string"];

const TOKEN_IDS = [
  "token_ids",
  "completion_token_ids",
  "output_token_ids",
  "completion_ids",
  "output_ids",
  "response_ids",
];
const PROMPT_TOKEN_IDS = ["prompt_token_ids", "prompt_ids"];

const SETTINGS = new Set(["tools", "functions", "tool_definitions", ...TOKEN_IDS, ...PROMPT_TOKEN_IDS]);
/** Most rows have none of these, and so no settings. */
const SIGNS = [...SETTINGS, ...REQUESTS, ...TEMPLATE_OPTIONS, "chat_template_kwargs", "extra_body"];

/** Whether a field, by its path, is one of the long settings, which are fed or shown in a place of their own. */
export function isSetting(path: string): boolean {
  const dot = path.lastIndexOf(".");
  return SETTINGS.has(spellingOfName(path.slice(dot + 1))) && (dot < 0 || HOLDERS.includes(path.slice(0, dot)));
}

/** Puts the settings on the first turn of each of a row's chats. */
export function withSettings(chats: Turn[][], row: Fields, { prompt, text }: Parts): Turn[][] {
  const chatField = prompt?.at(0) ?? text;
  const messages = toList(chatField && unpackCell(getField(row, chatField))).filter(isFields);
  const reply = text === undefined ? undefined : getField(row, text);
  const isPlain = !isFields(row.input) && [row, ...messages].every((holder) => listPresent(holder, SIGNS).length === 0);
  if (isPlain && (typeof reply === "string" || prompt === undefined)) return chats;
  const holders = [row, ...HOLDERS.map((name) => getField(row, name)).filter(isFields)];
  const shared = { ...readTools(holders, messages), ...readTemplateOptions(holders) };
  const choices = listChoices(reply);
  return chats.map((turns, index) => {
    // Ids beside several replies are those of none of them.
    const sources = [choices.at(index), chats.length === 1 ? row : undefined].filter(isFields);
    const settings = { ...shared, ...readTokenIds(sources, [row, reply].filter(isFields)) };
    return turns.length === 0 || Object.keys(settings).length === 0
      ? turns
      : turns.with(0, { ...turns[0], ...settings });
  });
}

function readTools(holders: readonly Fields[], messages: readonly Fields[]): ChatSettings | undefined {
  const tools = [
    holders.map((holder) => getField(holder, "tools", "functions", "tool_definitions")).find(Boolean),
    ...messages.map((message) => message.tools ?? message.functions),
  ]
    .filter(Boolean)
    .flatMap((defined) => unpackList(defined) ?? [unpackCell(defined)])
    .map(unpackCell)
    .filter((tool) => tool && (typeof tool === "object" || typeof tool === "string"));
  if (tools.length === 0) return undefined;
  const functionsText = messages.find(({ functions }) => functions)?.functions;
  return typeof functionsText === "string" ? { tools, functionsText } : { tools };
}

function readTemplateOptions(holders: readonly Fields[]): ChatSettings | undefined {
  const options = holders.flatMap((holder) => {
    const given = unpackCell(getField(holder, "chat_template_kwargs", "extra_body.chat_template_kwargs"));
    return [
      ...TEMPLATE_OPTIONS.map((name) => [name, unpackFlag(getField(holder, name))] as const),
      ...Object.entries(isFields(given) ? given : {}),
    ].filter(([, value]) => value !== undefined && value !== null);
  });
  return options.length > 0 ? { templateOptions: Object.fromEntries(options) } : undefined;
}

/** A table writes a flag as a text, and to a template the text "False" is true. */
function unpackFlag(value: unknown): unknown {
  return typeof value === "string" && /^(?:true|false)$/i.test(value) ? value.toLowerCase() === "true" : value;
}

/** vLLM and others keep the prompt's ids apart from the reply's. */
function readTokenIds(ofReply: readonly Fields[], ofPrompt: readonly Fields[]): ChatSettings | undefined {
  const [sampled, prompt] = [findIds(ofReply, TOKEN_IDS), findIds(ofPrompt, PROMPT_TOKEN_IDS)];
  if (sampled.length === 0) return prompt.length > 0 ? { promptTokenIds: prompt } : undefined;
  return { tokenIds: prompt.every((id, index) => sampled[index] === id) ? sampled : [...prompt, ...sampled] };
}

/** A field such as `response_ids` may name responses, so only one that says "token" has to hold tokens. */
function findIds(sources: readonly Fields[], names: readonly string[]): number[] {
  for (const source of sources)
    for (const name of names) {
      const ids = unpackCell(getField(source, name));
      if (Array.isArray(ids) && ids.every((id) => Number.isInteger(id) && id >= 0)) return ids as number[];
      if (ids !== undefined && ids !== "[]" && name.includes("token"))
        throw new TraceError("its token ids are not a list of whole numbers");
    }
  return [];
}
