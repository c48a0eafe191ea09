import { collectFirings } from "../descriptions/firings";
import { createFeatureMeter } from "../descriptions/word-features";
import type { TraceAnalysis } from "../trace-analysis";

const marks = new WeakMap<TraceAnalysis, (feature: number) => boolean>();

/**
 * Whether a feature merely restates its token. Where the SAE's notes do not say, the trace itself is the evidence, once
 * all of it has been read. That finds the features of its commoner tokens.
 */
export function isWordFeature(analysis: TraceAnalysis, feature: number): boolean {
  const note = analysis.lens.featureNotes.at(feature);
  if (note?.isWord !== undefined || note?.rate !== undefined) return note.isWord ?? false;
  if (!analysis.isComplete) return false;
  const isWord = marks.get(analysis) ?? markFromTrace(analysis);
  marks.set(analysis, isWord);
  return isWord(feature);
}

function markFromTrace(analysis: TraceAnalysis): (feature: number) => boolean {
  const measure = createFeatureMeter([collectFirings(analysis)]);
  const known: (boolean | undefined)[] = [];
  return (feature) => (known[feature] ??= measure(feature).isWord);
}
