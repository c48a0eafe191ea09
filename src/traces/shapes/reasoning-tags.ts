import type { Turn } from "../trace";

const TAG = /<(\/?)(?:think|thinking|reasoning|(?:[a-z]+[_ -])?scratchpad(?:[_ -][a-z]+)?)>\s*/gi;

/**
 * Cuts what the model wrote at its reasoning tags. No character is lost or added.
 * A tag that is never closed runs to the end, as when a reply was cut off. A first tag that closes runs from the start,
 * as when the template had opened it.
 */
export function splitReasoning(turn: Turn): Turn[] {
  const { role, text } = turn;
  if ((role !== "assistant" && role !== "text") || !text.includes("<")) return [turn];
  const parts: Turn[] = [];
  let start = 0;
  const cut = (partRole: Turn["role"], end: number) => {
    const part = text.slice(start, end);
    parts.push(
      start === 0
        ? { ...turn, role: partRole, text: part }
        : { role: partRole, text: part, continues: true, before: "" },
    );
    start = end;
  };

  let isOpen = false;
  for (const { 0: tag, 1: slash, index } of text.matchAll(TAG)) {
    if (slash && (isOpen || start === 0)) cut("reasoning", index + tag.length);
    else if (!slash && !isOpen && text.slice(start, index).trim()) cut(role, index);
    isOpen = !slash;
  }
  if (start < text.length) cut(isOpen ? "reasoning" : role, text.length);
  return parts;
}
