import type { Turn } from "../../traces/trace";
import type { PassagePlace } from "./finding";

/** A sentence that goes on for longer is cut at a word. */
const MOST_ADDED_CHARACTERS = 120;

/** A run of tokens, widened to the sentences that it lies in. */
export function widenToPassage(turns: readonly Turn[], { turn, start, end }: PassagePlace): PassagePlace {
  const { text } = turns[turn];
  const offset = Math.max(0, start - 2 * MOST_ADDED_CHARACTERS);
  const around = text.slice(offset, end + 2 * MOST_ADDED_CHARACTERS);
  const widen = (granularity: "sentence" | "word", inner: { start: number; end: number }) => {
    const segments = new Intl.Segmenter("en", { granularity }).segment(around);
    const [first, last] = [inner.start, inner.end - 1].map((at) => segments.containing(at - offset));
    const outer = { start: offset + (first?.index ?? 0), end: offset + (last ? last.index + last.segment.length : 0) };
    const pick = (side: "start" | "end") =>
      first && last && Math.abs(outer[side] - inner[side]) <= MOST_ADDED_CHARACTERS ? outer[side] : inner[side];
    return trim(text, pick("start"), pick("end"));
  };
  // The full stop of the sentence before does not bring that sentence in.
  const skipped = /^[.,;:!?]+\s+(?=\S)/.exec(text.slice(start, end))?.[0].length ?? 0;
  return { turn, ...widen("sentence", widen("word", trim(text, start + skipped, end))) };
}

/** Without the white space at its ends, unless that is all that it has. */
function trim(text: string, start: number, end: number): { start: number; end: number } {
  const part = text.slice(start, end);
  return part.trim() ? { start: end - part.trimStart().length, end: start + part.trimEnd().length } : { start, end };
}
