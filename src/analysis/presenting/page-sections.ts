/** What a trace's page shows: the tools' definitions, the turns, and the row's other fields. */
import { format } from "jsonc-parser";
import { showOnOneLine } from "../../protocol/wording";
import { ASIDES } from "../../protocol/pages";
import { findArguments } from "../../readings/layout/outline";
import type { Section, ShownText } from "../../traces/editor-map";
import { getField, isFields } from "../../traces/fields";
import type { Trace, Turn } from "../../traces/trace";

/** A longer call gets a line for each argument. */
const LONGEST_INLINE_CALL = 80;
const MOST_NAMED_TOOLS = 6;

export function listSections(turns: readonly Turn[], fields: Trace["fields"] = {}): Section[] {
  const tools = turns.at(0)?.tools;
  const names = new Map<string | undefined, string>();
  const sections = turns.map((turn): Section => {
    const { role, text, call, callsAsText, result } = turn;
    if (call?.id !== undefined) names.set(call.id, call.name);
    if (call ?? callsAsText) return { role, heading: `${role} · tool call`, ...breakCall(turn) };
    const name = result && (result.name ?? names.get(result.callId));
    return { role, text, heading: name && showOnOneLine(`${role} · ${name}`) };
  });
  if (tools) sections.unshift(showTools(tools));
  if (Object.keys(fields).length > 0) sections.push(showFields(fields));
  return sections;
}

function showTools(tools: readonly unknown[]): Section {
  const names = tools
    .map((tool) => isFields(tool) && getField(tool, "function.name", "name"))
    .filter((name) => typeof name === "string");
  const listed = [...names.slice(0, MOST_NAMED_TOOLS), ...(names.length > MOST_NAMED_TOOLS ? ["…"] : [])];
  return {
    role: ASIDES.tools,
    heading: showOnOneLine(names.length > 0 ? `tools · ${listed.join(", ")}` : "tools"),
    text: tools.map((tool) => (typeof tool === "string" ? tool : JSON.stringify(tool, null, 2))).join("\n"),
    isAside: true,
  };
}

function showFields(fields: NonNullable<Trace["fields"]>): Section {
  const lines = Object.entries(fields).map(
    ([name, value]) => `${showOnOneLine(name)}: ${String(value).replace(/\r\n?|\n/g, "\n    ")}`,
  );
  return { role: ASIDES.fields, heading: "fields · not read by the model", text: lines.join("\n"), isAside: true };
}

/** Breaks a long call between its arguments, and after each `\n` in them. Every character stays. */
function breakCall(turn: Turn): ShownText {
  const { text } = turn;
  const start = findArguments(turn);
  if (start === undefined || text.length <= LONGEST_INLINE_CALL || /[\r\n]/.test(text)) return { text };
  const breaks = new Map<number, string>();
  for (const { offset, length, content } of format(text.slice(start, -1), undefined, {
    insertSpaces: true,
    tabSize: 2,
    eol: "\n",
  }))
    if (content.includes("\n")) breaks.set(start + offset + length, content);
  for (const { 0: escape, index } of text.matchAll(/\\./g)) if (escape === "\\n") breaks.set(index + 2, "\n    ");

  let shown = "";
  const offsets = text.split("").map((unit, offset) => (shown += (breaks.get(offset) ?? "") + unit).length - 1);
  return { text: shown, offsets };
}
