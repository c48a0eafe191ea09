import { type Span, span } from "../store/units";
import type { Peaks, WholeNumbers } from "./peaks";

/** What the index keeps of one trace's reading. It says nothing of the trace's file, id or label. */
export interface IndexEntry {
  /** A hash of the trace's turns. */
  readonly key: number;
  /** Of each turn. */
  readonly texts: readonly string[];
  /** For each token: its turn, and where it starts and ends there. */
  readonly places: WholeNumbers;
  readonly scored: Peaks;
  /** Of the other turns. Position 0 and the chat template are in neither. */
  readonly unscored: Peaks;
}

export interface IndexedToken {
  readonly turn: number;
  readonly span: Span;
  readonly word: string;
}

export function getIndexedToken({ places, texts }: IndexEntry, position: number): IndexedToken {
  const [turn, start, end] = [places[3 * position], places[3 * position + 1], places[3 * position + 2]];
  return { turn, span: span(start, end), word: texts[turn].slice(start, end) };
}
