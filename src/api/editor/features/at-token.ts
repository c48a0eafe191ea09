import { hasFeatures } from "../../../analysis/features/trace-peaks";
import { comparePositions } from "../../../protocol/ranges";
import type { Position } from "../../../protocol/reading";
import { type Peak, computePeaks, strongestFirst } from "../../../readings/peaks";
import type { Context } from "../context";
import type { Tokenized } from "../readings/live-reading";
import { tokensAt } from "../readings/token-ranges";

/**
 * The features of the token at a cursor, once it has been read. The highlighted feature comes first if it fires there,
 * and the others by strength. Undefined in a document that is not read.
 */
export async function featuresAt(
  { documents, view }: Context,
  uri: string,
  position: Position,
): Promise<(Tokenized & { features: Peak[] }) | undefined> {
  const tokenized = await documents
    .getReading(uri)
    ?.until((known) => tokensMeant(known, position).every((token) => token < known.analysis.rows.length));
  if (!tokenized) return undefined;
  const { analysis } = tokenized;
  const tokens = tokensMeant(tokenized, position).filter((token) => hasFeatures(analysis, token));
  const isHighlighted = ({ index }: Peak) => Number(index === view.feature);
  const features = strongestFirst(computePeaks(analysis.rows, tokens)).sort(
    (a, b) => isHighlighted(b) - isHighlighted(a),
  );
  return { ...tokenized, features };
}

/** A token holds the space before it. But a cursor at the end of a word means that word, as it does in code. */
function tokensMeant({ analysis, ranges }: Tokenized, position: Position): number[] {
  const under = tokensAt(ranges, position);
  const before = ranges.flatMap((range, token) => (range && comparePositions(range.end, position) === 0 ? token : []));
  const endsWord = before.some((token) => /\S$/.test(analysis.getText(token)));
  return endsWord && under.every((token) => /^\s/.test(analysis.getText(token))) ? before : under;
}
