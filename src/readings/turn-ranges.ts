/** Where the turns lie in the text that is fed, and so which turn each token belongs to. */
import type { Encoding } from "../models/encoding";
import { type Span, span } from "../store/units";
import type { Role, Turn } from "../traces/trace";
import type { TurnPiece } from "./layout/pieces";

export interface Token {
  readonly id: number;
  /** In the text that the model saw. */
  readonly span: Span;
  /** Where it lies in the trace. A token that holds only the template's text has no place. */
  readonly place?: { readonly turn: number; readonly role: Role; readonly span: Span };
}

/** Some of the text that is fed, and the span of a turn that it spells. The two differ in length for an escape. */
export interface TurnRange {
  readonly start: number;
  readonly end: number;
  readonly turn: number;
  readonly span: Span;
}

export function listTurnRanges(pieces: readonly TurnPiece[]): TurnRange[] {
  let offset = 0;
  return pieces.flatMap(({ place, text: { length } }) => {
    const [start, end] = [offset, (offset += length)];
    return place && end > start ? { ...place, start, end } : [];
  });
}

/** A token that runs from one turn into the next belongs to the first. @param ranges In order. */
export function placeTokens({ tokens }: Encoding, ranges: readonly TurnRange[], turns: readonly Turn[]): Token[] {
  let next = 0;
  return tokens.map(({ id, span: seen, sourceSpan }) => {
    while (next < ranges.length && ranges[next].end <= sourceSpan.start) next++;
    const first = ranges.at(next);
    if (!first || first.start >= sourceSpan.end) return { id, span: seen };
    let { start, end } = findInTurn(first, sourceSpan);
    for (let at = next + 1; ranges.at(at)?.turn === first.turn && ranges[at].start < sourceSpan.end; at++) {
      const more = findInTurn(ranges[at], sourceSpan);
      [start, end] = [more.start < start ? more.start : start, more.end > end ? more.end : end];
    }
    return { id, span: seen, place: { turn: first.turn, role: turns[first.turn].role, span: span(start, end) } };
  });
}

function findInTurn({ start, end, span: whole }: TurnRange, token: Span): Span {
  if (end - start !== whole.end - whole.start) return whole;
  const shift = whole.start - start;
  return span(Math.max(token.start, start) + shift, Math.min(token.end, end) + shift);
}
