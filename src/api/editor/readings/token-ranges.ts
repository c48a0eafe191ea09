import { comparePositions } from "../../../protocol/ranges";
import type { Position, Range } from "../../../protocol/reading";

/** The positions of the tokens that share a character with a selection. */
export function tokensIn(ranges: readonly (Range | undefined)[], { start, end }: Range): number[] {
  if (comparePositions(start, end) === 0) return [];
  return ranges.flatMap((range, position) =>
    range && comparePositions(range.start, end) < 0 && comparePositions(start, range.end) < 0 ? [position] : [],
  );
}

/** Several, where a character such as an emoji is split across tokens. */
export function tokensAt(ranges: readonly (Range | undefined)[], position: Position): number[] {
  const found: number[] = [];
  ranges.forEach((range, token) => {
    if (range && comparePositions(range.start, position) <= 0 && comparePositions(position, range.end) < 0)
      found.push(token);
  });
  return found;
}
