/** The controls that see only words: scikit-learn's TfidfVectorizer and LogisticRegression, both with their defaults. */
import type { Linear } from "../../stats/linear";
import { fitLogistic } from "../../stats/logistic";
import { dotRow } from "../../stats/matrix";
import { countTerms, fitVocabulary, type TermCounts, vectoriser, type Vocabulary } from "../../stats/tfidf";
import { pack, unpackFloats, unpackWholeNumbers } from "../../store/packed";
import { joinTurnText } from "../../traces/trace";
import type { Entry } from "../dataset";
import { isScoredRole, type TokenRule } from "../probe";
import type { StoredTextControl } from "../probe-file";
import { type Folded, outOfFold } from "../training/folds";

/** `tfidf` reads the turns that are scored, and `prompt` the others. */
export type TextControlName = "tfidf" | "prompt";

type TextModel = Vocabulary & Linear;

interface Worded {
  readonly counts: TermCounts;
  readonly positive: boolean;
}

export function getControlText(name: TextControlName, { trace }: Entry, rule: TokenRule): string {
  return joinTurnText(trace.turns.filter(({ role }) => isScoredRole(role, rule) === (name === "tfidf")));
}

function withWords<Kind extends Entry>(name: TextControlName, entries: readonly Kind[], rule: TokenRule) {
  const worded = entries.map((entry) => ({ ...entry, counts: countTerms(getControlText(name, entry, rule)) }));
  return worded.some(({ counts }) => counts.size > 0) ? worded : undefined;
}

function fitText(texts: readonly Worded[]): TextModel {
  const vocabulary = fitVocabulary(texts.map(({ counts }) => counts));
  const buildRow = vectoriser(vocabulary);
  const examples = texts.map(({ counts, positive }) => ({ input: buildRow(counts), positive }));
  const [linear] = fitLogistic(examples, [1], { scaling: "none", span: 1, tolerance: 1e-8, mostSteps: 1000 });
  return { ...vocabulary, ...linear };
}

function buildScorer(model: TextModel): (text: Worded) => number {
  const buildRow = vectoriser(model);
  return ({ counts }) => dotRow(buildRow(counts), 0, model.weights) + model.bias;
}

/** Undefined, here and below, where no trace has a word for the control to read. */
export function textScoresOutOfFold(
  name: TextControlName,
  entries: readonly Folded<Entry>[],
  rule: TokenRule,
): number[] | undefined {
  const texts = withWords(name, entries, rule);
  return texts && outOfFold(texts, (trained) => buildScorer(fitText(trained)));
}

export function storedTextScores(
  name: TextControlName,
  { terms, idf, weights, bias }: StoredTextControl,
  entries: readonly Entry[],
  rule: TokenRule,
): number[] | undefined {
  const vocabulary = { terms: unpackWholeNumbers(terms), idf: unpackFloats(idf) };
  const model = { ...vocabulary, weights: Float64Array.from(unpackFloats(weights)), bias };
  return withWords(name, entries, rule)?.map(buildScorer(model));
}

/** Both controls, fitted to all of a probe's training traces, as its file keeps them. */
export function storedTextControls(
  entries: readonly Entry[],
  rule: TokenRule,
): Partial<Record<TextControlName, StoredTextControl>> {
  const stored = (name: TextControlName) => {
    const texts = withWords(name, entries, rule);
    if (!texts) return undefined;
    const { terms, idf, weights, bias } = fitText(texts);
    return { terms: pack(terms), idf: pack(idf), weights: pack(Float32Array.from(weights)), bias };
  };
  return { tfidf: stored("tfidf"), prompt: stored("prompt") };
}
