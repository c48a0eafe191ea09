/** From the text that a model saw to turns. What lies between them is kept, so that they join to that text again. */
import type { Encoding } from "../../models/encoding";
import { TraceError } from "../../store/errors";
import { bareTextTurns } from "../bare-text";
import { turnsOfDialogue } from "../shapes/dialogue";
import { parseRenderedChat } from "../shapes/rendered";
import type { Role, Turn } from "../trace";

/** A turn by its place in the text. */
export interface Cut extends Pick<Turn, "continues"> {
  readonly role: Role;
  readonly start: number;
  readonly end: number;
}

/** Qwen3's template puts this before a reply that has no reasoning. */
const NO_REASONING = /^<think>\s*<\/think>\s*$/;
const SPEAKER = /^\s*\w+(?:: ?|(?:\r?\n)+)/;

export function cutText(text: string, cuts: readonly Cut[]): Turn[] {
  if (cuts.length === 0) return [{ role: "text", text: "", before: text }];
  return cuts.map(({ start, end, ...turn }, index) => ({
    ...turn,
    text: text.slice(start, end),
    before: text.slice(index && cuts[index - 1].end, start),
    ...(index === cuts.length - 1 && { after: text.slice(end) }),
  }));
}

/** Undefined where the text is no chat, in any layout that is known. */
export function findChat(text: string, start = 0, end = text.length): Cut[] | undefined {
  const rendered = parseRenderedChat(text);
  if (rendered) return locateTurns(text, rendered, 0);
  const dialogue = turnsOfDialogue(text.slice(start, end));
  return dialogue && locateTurns(text, dialogue, start, SPEAKER);
}

export function findBareText(text: string, start = 0, end = text.length): Cut[] {
  return locateTurns(text, bareTextTurns(text.slice(start, end)), start);
}

/** Where markers are not understood, the prompt would pass for the model's own words. So that is an error. */
export function findTurns({ text, tokens }: Encoding, isSpecial: (id: number) => boolean): Cut[] {
  const isWord = ({ id }: Encoding["tokens"][number]) => !isSpecial(id);
  const words = tokens.slice(tokens.findIndex(isWord), tokens.findLastIndex(isWord) + 1);
  if (words.length === 0) return [];
  const [start, end] = [words[0].span.start, words[words.length - 1].span.end];
  const chat = findChat(text, start, end);
  if (chat) return chat;
  const marker = words.find((token) => !isWord(token))?.span;
  if (!marker) return findBareText(text, start, end);
  throw new TraceError(
    `its turn boundaries cannot be found at ${text.slice(marker.start, marker.end)}. Check that the model is the ` +
      "dump's own, and that the file holds one trace with no padding before it",
  );
}

/** @param header What stands before a turn that does not say so itself. */
function locateTurns(text: string, turns: readonly Turn[], from: number, header?: RegExp): Cut[] {
  let end = from;
  const cuts = turns.map(({ role, continues, before = header?.exec(text.slice(end))?.[0] ?? "", text: words }) => {
    const start = text.indexOf(words, end + (words.startsWith("\n") && header ? 0 : before.length));
    if (start < 0) throw new TraceError("its turn boundaries cannot be found");
    return { role, start, end: (end = start + words.length), ...(continues && { continues }) };
  });
  return cuts.filter((cut) => cut.role !== "reasoning" || !NO_REASONING.test(text.slice(cut.start, cut.end)));
}
