/** Turns what a template wrote into pieces that name their turns. */
import { isVerbatim, type Segment } from "../../models/jinja/text";
import type { Piece } from "../../models/tokenizer";
import { type Span, span } from "../../store/units";
import { type Conversation, type Source, templatePiece } from "./conversation";

/** A piece of the model's input, with the range of a turn that it spells. An escape is longer than its range. */
export interface TurnPiece extends Piece {
  readonly place?: { readonly turn: number; readonly span: Span };
}

/** What says "I did not think" in the templates of Qwen 3 and others. */
const EMPTY_THINK_BLOCK = /(?:<think>\s*)?<\/think>\s*$/;

/** Where a template repeats a text, as it may a call's name above the result, only the first has a place. */
export function toPieces({ sources, standIns }: Conversation, segments: readonly Segment[]): TurnPiece[] {
  const pieces: TurnPiece[] = [];
  const shown = new Set<string>();
  const add = (piece: TurnPiece) => {
    const last = pieces.at(-1);
    if (piece.origin === "template" && last?.origin === "template")
      pieces[pieces.length - 1] = templatePiece(last.text + piece.text);
    else if (piece.text) pieces.push(piece);
  };
  for (const segment of segments) {
    const { text, origin } = segment;
    if (!origin) add(templatePiece(text));
    if (!origin || !text) continue;
    const [source, key] = [sources[origin.source], `${origin.source} ${origin.start}`];
    const isStandIn = standIns.has(origin.source);
    const [isFirst, last] = [!shown.has(key), pieces.at(-1)];
    shown.add(key);
    if (origin.start === 0 && last?.origin === "template" && source.kind === "words")
      pieces[pieces.length - 1] = templatePiece(leadInto(source, isStandIn, last.text));
    for (const piece of placeSegment(isStandIn ? { text: source.text, origin } : segment, source))
      add(isFirst ? piece : { ...piece, place: undefined });
  }
  return pieces;
}

/** The template's text before a message's words, made to fit a think block in them that the template did not see. */
function leadInto({ text, parts }: Source, isStandIn: boolean, lead: string): string {
  const [isOpened, isClosed] = [text.trimStart().startsWith("<think>"), text.includes("</think>")];
  const isAdded = parts.some((part) => part.origin === "template" && part.text.includes("<think>"));
  if (isOpened && (isStandIn || isAdded || !isClosed)) return lead.replace(EMPTY_THINK_BLOCK, "");
  // The generation prompt had opened it.
  return isStandIn && isClosed && !text.includes("<think>") ? `${lead.replace(EMPTY_THINK_BLOCK, "")}<think>\n` : lead;
}

function placeSegment(segment: Segment, { parts }: Source): TurnPiece[] {
  const { start = 0, end = 0 } = segment.origin ?? {};
  const pieces: TurnPiece[] = [];
  let offset = 0;
  for (const { text: whole, origin, turn } of parts) {
    const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, whole.length)];
    if (from < to) {
      const place = turn === undefined ? undefined : { turn, span: span(from, to) };
      if (!isVerbatim(segment)) return [{ text: segment.text, origin, place }];
      pieces.push({ text: segment.text.slice(offset + from - start, offset + to - start), origin, place });
    }
    offset += whole.length;
  }
  return pieces;
}
