/** scikit-learn's TfidfVectorizer(max_features=5000, stop_words="english"), and cosines to a centroid. */
import type { TextFigures } from "./result";
import { hashText } from "../stats/hash";
import { dotRow, meanRow } from "../stats/matrix";
import { mean } from "../stats/summary";
import { countTerms, fitVocabulary, type TermCounts, vectoriser } from "../stats/tfidf";
import { dot } from "../stats/vector";
import { words } from "./stop-words.json";

const MOST_WORDS = 5000;
const STOP_WORDS = new Set(words.split(" ").map(hashText));

export function countContentWords(text: string): TermCounts {
  return new Map([...countTerms(text)].filter(([word]) => !STOP_WORDS.has(word)));
}

/** The vocabulary is fitted on both. Null where the reference has none of its words. */
export function computeSimilarity(
  texts: readonly TermCounts[],
  reference: readonly TermCounts[],
): Pick<TextFigures, "tfidfSimilarity" | "expectedSimilarity"> {
  const vocabulary = fitVocabulary(withCommonestWords([...reference, ...texts]));
  const rowByTerm = vectoriser(vocabulary);
  const referenceRows = reference.map(rowByTerm);
  const total = meanRow(referenceRows, vocabulary.terms.length).map((value) => value * reference.length);
  const squared = dot(total, total);
  if (squared === 0) return { tfidfSimilarity: null, expectedSimilarity: null };
  // A row has unit length, or none, which gives its cosine to the sum of the others.
  const toOthers = referenceRows.map((row) => {
    const [along, own] = [dotRow(row, 0, total), Number(row.values.length > 0)];
    const othersSquared = squared - 2 * along + own;
    return othersSquared > 0.5 ? (along - own) / Math.sqrt(othersSquared) : 0;
  });
  return {
    tfidfSimilarity: mean(texts.map((text) => dotRow(rowByTerm(text), 0, total))) / Math.sqrt(squared),
    expectedSimilarity: reference.length > 1 ? mean(toOthers) : null,
  };
}

/** Among words that are equally common, scikit-learn's choice depends on the processor's sort. Here their hashes decide. */
function withCommonestWords(texts: readonly TermCounts[]): TermCounts[] {
  const totals = new Map<number, number>();
  for (const text of texts) for (const [word, count] of text) totals.set(word, (totals.get(word) ?? 0) + count);
  const ranked = [...totals].sort(([word, count], [other, otherCount]) => otherCount - count || word - other);
  const kept = new Set(ranked.slice(0, MOST_WORDS).map(([word]) => word));
  return texts.map((text) => new Map([...text].filter(([word]) => kept.has(word))));
}
