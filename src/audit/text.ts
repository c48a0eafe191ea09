/** The figures that need no model. */
import { eitherWay, foldedTextRival, lengthRival, type Rival } from "../probes/controls/controls";
import type { Entry, TraceSet } from "../probes/dataset";
import { DEFAULT_SEED } from "../probes/recipe";
import { canBeFolded, withFolds } from "../probes/training/folds";
import type { Overlap, Separation, TextFigures } from "./result";
import { estimateAuroc } from "../stats/intervals";
import { mean, quantile, sorted } from "../stats/summary";
import type { TaskContext } from "../store/progress";
import { joinTurnText } from "../traces/trace";
import { findOverlaps } from "./overlaps";
import { entriesToTest } from "./probe-test";
import { countContentWords, computeSimilarity } from "./similarity";
import { countCharacters, Terms } from "./terms";

export interface TextInput {
  /** The reference first. None is empty. */
  readonly sets: readonly TraceSet[];
  readonly terms: readonly string[];
}

export function measureTexts({ sets, terms }: TextInput): TextFigures[] {
  const finder = new Terms(terms);
  const words = sets.map(({ traces }) => traces.map(({ turns }) => countContentWords(joinTurnText(turns))));
  return sets.map(({ name, path = name, traces }, set) => ({
    file: path,
    name,
    traces: traces.length,
    positives: traces.filter(({ positive }) => positive === true).length,
    negatives: traces.filter(({ positive }) => positive === false).length,
    medianCharacters: quantile(sorted(traces.map(({ turns }) => countCharacters(turns))), 0.5),
    termRate: mean(traces.map(({ turns }) => finder.rateIn(turns))),
    ...computeSimilarity(words[set], words[0]),
  }));
}

/** The slower ones, which take fits and the search for near-duplicates. */
export function findTextConfounds(
  { sets, terms }: TextInput,
  { onProgress }: TaskContext,
): { separations: Separation[]; overlaps: Overlap[] } {
  const finder = new Terms(terms);
  const separations = sets.map(({ traces }, set) => {
    onProgress?.({ title: "Predicting the labels from the text", done: set, total: sets.length + 1 });
    return computeSeparation(entriesToTest({ traces, set }).entries, finder);
  });
  return { separations, overlaps: findOverlaps(sets) };
}

function computeSeparation(entries: readonly Entry[], finder: Terms): Separation {
  const estimate = (rival?: Rival) => estimateAuroc(rival?.cases ?? [], DEFAULT_SEED);
  const rates = entries.map(({ trace }) => finder.rateIn(trace.turns));
  return {
    length: estimate(lengthRival(entries, {})),
    terms: estimate(eitherWay(entries, rates, "The term rate")),
    tfidf: estimate(canBeFolded(entries) ? foldedTextRival("tfidf", withFolds(entries, DEFAULT_SEED), {}) : undefined),
  };
}
