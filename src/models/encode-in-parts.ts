/**
 * The tokenizers library takes some 300 bytes for each character that it is given, so a long text goes in as parts that
 * overlap. They are joined where both give the same tokens. A sequence is BPE's own if each pair of neighbours is, so the
 * joined tokens are those of the whole text.
 */
import { TraceError } from "../store/errors";
import { type CodePointOffset, type Span, span } from "../store/units";

/** A text's tokens, as the library gives them. */
export type Encode = (
  text: string,
) => Promise<{ ids: readonly number[]; offsets: readonly (readonly CodePointOffset[])[] }>;

export interface SpannedId extends Span {
  readonly id: number;
}

/** In UTF-16 units. */
interface Sizes {
  readonly part: number;
  /** Two parts share this much. Its first and last quarter may be affected by the cuts, and the rest has to agree. */
  readonly overlap: number;
  /** A part grows to this at most, in search of a place to join the next. */
  readonly longestPart: number;
}

const SIZES: Sizes = { part: 2 ** 15, overlap: 2 ** 11, longestPart: 2 ** 21 };

/** How white space is split, and how accents are composed, can depend on the far end of their run. */
const ENDS_A_RUN = /[^\s\p{M}]/u;

/** Gives the tokens in order, some thousands at a time. */
export async function* encodeInParts(text: string, encode: Encode, sizes = SIZES): AsyncGenerator<SpannedId[]> {
  const encodePart = async (start: number, length: number) => {
    const part = text.slice(start, start + length);
    const { ids, offsets } = await encode(part);
    const utf16 = [start];
    for (const character of part) utf16.push(utf16[utf16.length - 1] + character.length);
    const tokens = offsets.map(([first, end], at) => ({ id: ids[at], ...span(utf16[first], utf16[end]) }));
    return { start, end: start + part.length, tokens };
  };

  let [part, given] = [await encodePart(0, sizes.part), 0];
  while (part.end < text.length) {
    // Starting on a token keeps the two in step, as on a run of digits that is split in threes.
    const restart = part.tokens.findLast(({ start }) => start <= part.end - sizes.overlap)?.start ?? 0;
    const next = restart > given && (await encodePart(restart, sizes.part));
    const [seam, limit] = [part.end - 0.75 * sizes.overlap, part.end - 0.25 * sizes.overlap];
    if (next && next.end > part.end && ENDS_A_RUN.test(text.slice(seam, limit))) {
      const [ours, theirs] = [part, next].map(({ tokens }) => startingWithin(tokens, seam, limit));
      if (ours.length > 1 && JSON.stringify(ours) === JSON.stringify(theirs)) {
        yield startingWithin(part.tokens, given, seam);
        [part, given] = [next, seam];
        continue;
      }
    }
    if (part.end - part.start >= sizes.longestPart)
      throw new TraceError("The trace has millions of spaces or repeated characters in a row. Shorten that run.");
    part = await encodePart(part.start, 2 * (part.end - part.start));
  }
  yield startingWithin(part.tokens, given, Infinity);
}

function startingWithin(tokens: readonly SpannedId[], from: number, to: number): SpannedId[] {
  return tokens.filter(({ start }) => from <= start && start < to);
}
