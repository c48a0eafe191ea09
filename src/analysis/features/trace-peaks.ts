import type { IndexEntry } from "../../readings/index-entry";
import { compact, type Peaks, computePeaks } from "../../readings/peaks";
import { range } from "../../stats/summary";
import { keyOfTurns } from "../../traces/index/entries";
import type { Turn } from "../../traces/trace";
import type { TraceAnalysis } from "../trace-analysis";

/** Attention sinks and the chat template lie outside what an SAE is trained on, and would swamp every scale. */
export function hasFeatures(analysis: TraceAnalysis, position: number): boolean {
  return position < analysis.rows.length && analysis.isOrdinary(position);
}

/** Over the scored tokens that have been read so far. */
export function scoredPeaks(analysis: TraceAnalysis): Peaks {
  const { rows } = analysis;
  return computePeaks(
    rows,
    range(rows.length).filter((position) => analysis.isScored(position)),
  );
}

export function buildIndexEntry(turns: readonly Turn[], analysis: TraceAnalysis): IndexEntry {
  const { input, rows } = analysis;
  const isUnscored = (position: number) => hasFeatures(analysis, position) && !analysis.isScored(position);
  return {
    key: keyOfTurns(turns),
    texts: turns.map(({ text }) => text),
    places: compact(
      input.tokens.flatMap(({ place }) => (place ? [place.turn, place.span.start, place.span.end] : [0, 0, 0])),
    ),
    scored: scoredPeaks(analysis),
    unscored: computePeaks(rows, range(rows.length).filter(isUnscored)),
  };
}
