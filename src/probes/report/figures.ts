import type { Bin, ScoredTrace } from "../../protocol/report";
import { hasBothClasses } from "../../stats/roc";
import { range, sorted } from "../../stats/summary";

type Judged = Pick<ScoredTrace, "positive" | "margin">;

const BINS = 30;

export const isFlagged = ({ margin }: Judged) => margin > 0;

/** The figures that depend on the threshold. With one class, precision and F1 say nothing of the probe, and are null. */
export function computeRates(traces: readonly Judged[]) {
  const flagged = traces.filter(isFlagged).length;
  const positives = traces.filter(({ positive }) => positive).length;
  const hits = traces.filter((trace) => trace.positive && isFlagged(trace)).length;
  const isMixed = hasBothClasses(traces);
  return {
    traces: traces.length,
    positives,
    flagRate: flagged / traces.length,
    accuracy: traces.filter((trace) => trace.positive === isFlagged(trace)).length / traces.length,
    precision: isMixed && flagged > 0 ? hits / flagged : null,
    recall: positives > 0 ? hits / positives : null,
    f1: isMixed ? (2 * hits) / (positives + flagged) : null,
  };
}

/** Of the margins, moved by `origin`. A bin holds its upper edge, so none has both flagged and unflagged traces. */
export function computeBins(traces: readonly Judged[], origin: number): Bin[] {
  const margins = sorted([0, ...traces.map(({ margin }) => margin)]);
  const [lowest, highest] = [margins[0], margins[margins.length - 1]];
  const width = (highest - lowest) / BINS || 1;
  const findBin = (margin: number) => Math.ceil(margin / width);
  const first = findBin(lowest);
  const bins = range(findBin(highest) - first + 1).map((at) => ({
    from: origin + (first + at - 1) * width,
    to: origin + (first + at) * width,
    positives: 0,
    negatives: 0,
  }));
  for (const { margin, positive } of traces) bins[findBin(margin) - first][positive ? "positives" : "negatives"]++;
  return bins;
}
