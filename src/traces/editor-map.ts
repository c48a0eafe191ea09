import { type Position, type Range, TextDocument } from "vscode-languageserver-textdocument";
import { type Span, span } from "../store/units";
import type { Turn } from "./trace";

/** A text as the editor shows it. */
export interface ShownText {
  readonly text: string;
  /** Where white space was put in to make it legible: for each offset in the turn, its offset in `text`. */
  readonly offsets?: readonly number[];
}

/** Where a span of a turn lies in the text that is shown for it. */
export function locateSpan({ offsets }: ShownText, { start, end }: Span): [from: number, to: number] {
  return offsets && start < end ? [offsets[start], offsets[end - 1] + 1] : [start, end];
}

/**
 * Maps a place in a turn to the editor. An editor rewrites line endings, which moves every offset after
 * them, but lines and columns stay: so each turn is located by where it starts, and counted in lines from there.
 */
export class EditorMap {
  private readonly turnLines: readonly TextDocument[];

  /** @param origins Where each turn's text starts in the editor. */
  constructor(
    private readonly turns: readonly ShownText[],
    private readonly origins: readonly Position[],
  ) {
    this.turnLines = turns.map((turn) => TextDocument.create("", "", 0, turn.text));
  }

  /** For turns that follow each other with nothing between them. */
  static inARow(turns: readonly Turn[], origin: Position): EditorMap {
    const origins = [origin];
    const map = new EditorMap(turns, origins);
    turns.forEach(({ text }, turn) => origins.push(map.getPosition(turn, text.length)));
    return map;
  }

  getRange(turn: number, place: Span): Range {
    const [from, to] = locateSpan(this.turns[turn], place);
    return { start: this.getPosition(turn, from), end: this.getPosition(turn, to) };
  }

  /** The part of each turn that a range of the editor covers. */
  spansIn({ start, end }: Range): { turn: number; span: Span }[] {
    return this.turnLines.flatMap((_, turn) => {
      const covered = span(this.getOffset(turn, start), this.getOffset(turn, end));
      return covered.start < covered.end ? [{ turn, span: covered }] : [];
    });
  }

  /** A position outside the turn gives its nearer end. */
  private getOffset(turn: number, { line, character }: Position): number {
    const origin = this.origins[turn];
    const column = line === origin.line ? character - origin.character : character;
    const shown = this.turnLines[turn].offsetAt({ line: line - origin.line, character: column });
    const { offsets } = this.turns[turn];
    return offsets ? offsets.findLastIndex((offset) => offset < shown) + 1 : shown;
  }

  private getPosition(turn: number, offset: number): Position {
    const origin = this.origins[turn];
    const { line, character } = this.turnLines[turn].positionAt(offset);
    return { line: origin.line + line, character: line === 0 ? origin.character + character : character };
  }
}

/** A trace as a readable document: a header, and then each section under its heading. */
export interface TracePage {
  readonly text: string;
  readonly headings: readonly { readonly line: number; readonly role: string }[];
  readonly map: EditorMap;
}

export interface Section extends ShownText {
  /** A turn's role, or else what the section holds. */
  readonly role: string;
  /** One line. The role, unless it is given. */
  readonly heading?: string;
  /** Set where it is no turn. */
  readonly isAside?: true;
}

/** @param header Lines, with no line break in them. */
export function layOut(header: readonly string[], sections: readonly Section[]): TracePage {
  const lines = [...header];
  const headings = sections.map(({ role, heading = role, text }) => {
    const line = lines.push("", heading) - 1;
    for (const textLine of text.split(/\r\n|\r|\n/)) lines.push(textLine);
    return { line, role };
  });
  const isTurn = (_: unknown, section: number) => !sections[section].isAside;
  const origins = headings.filter(isTurn).map(({ line }) => ({ line: line + 1, character: 0 }));
  return { text: `${lines.join("\n")}\n`, headings, map: new EditorMap(sections.filter(isTurn), origins) };
}
