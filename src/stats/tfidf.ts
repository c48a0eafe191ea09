/** scikit-learn's TfidfVectorizer with its defaults, but that a word is known only by its hash. */
import { hashText } from "./hash";
import { type Matrix, sparseRow } from "./matrix";

/** How often a text has each word. */
export type TermCounts = ReadonlyMap<number, number>;

export interface Vocabulary {
  readonly terms: Uint32Array;
  readonly idf: Float32Array;
}

/** Python's `\b\w\w+\b`. */
const WORD = /[\p{L}\p{N}_]{2,}/gu;

export function countTerms(text: string): TermCounts {
  return tally((text.toLowerCase().match(WORD) ?? []).map(hashText));
}

export function fitVocabulary(texts: readonly TermCounts[]): Vocabulary {
  const textsWith = new Map<number, number>();
  for (const counts of texts) tally(counts.keys(), textsWith);
  // In the order in which they were met, the terms would spell out the first text.
  const terms = Uint32Array.from(textsWith.keys()).sort();
  const idf = Float32Array.from(terms, (term) => Math.log((1 + texts.length) / (1 + (textsWith.get(term) ?? 0))) + 1);
  return { terms, idf };
}

/** Returns a function that turns a text into a row of unit length. Words outside the vocabulary are passed over. */
export function vectoriser({ terms, idf }: Vocabulary): (counts: TermCounts) => Matrix {
  const columnByTerm = new Map(Array.from(terms, (term, column) => [term, column]));
  return (counts) => {
    const [columns, values]: number[][] = [[], []];
    for (const [term, count] of counts) {
      const column = columnByTerm.get(term);
      if (column === undefined) continue;
      columns.push(column);
      values.push(count * idf[column]);
    }
    const length = Math.sqrt(values.reduce((total, value) => total + value * value, 0));
    return sparseRow(
      terms.length,
      columns,
      values.map((value) => value / length),
    );
  };
}

function tally(terms: Iterable<number>, counts = new Map<number, number>()): Map<number, number> {
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}
