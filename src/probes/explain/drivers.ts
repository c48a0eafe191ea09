import { range, sum } from "../../stats/summary";
import type { Curve, Point } from "../curve";
import { WINDOW_TOKENS } from "../pooling";

const MOST_SPANS = 3;

/** The ranges of tokens that did most for a trace's verdict, the strongest first. None overlaps another. */
export function computeDrivers({ points, probe, neutral, isFlagged }: Curve): {
  isUpward: boolean;
  spans: (readonly Point[])[];
} {
  if (probe.pooling === "last") return { isUpward: isFlagged, spans: points.length > 0 ? [points.slice(-1)] : [] };
  // The highest token or window is the whole score, whichever side of the threshold it is on.
  const isByHighest = probe.pooling === "peak" || probe.pooling === "window";
  const isUpward = isFlagged || isByHighest;
  const width = probe.pooling === "peak" ? 1 : Math.min(WINDOW_TOKENS, points.length);
  const computePush = (start: number) =>
    (isUpward ? 1 : -1) * sum(points.slice(start, start + width).map(({ contribution }) => contribution - neutral));
  const windows = range(width > 0 ? points.length - width + 1 : 0).map((start) => ({
    start,
    push: computePush(start),
  }));
  const starts: number[] = [];
  for (const { start, push } of windows.sort((a, b) => b.push - a.push)) {
    if (starts.length === (isByHighest ? 1 : MOST_SPANS) || (push <= 0 && !isByHighest)) break;
    if (starts.every((other) => Math.abs(other - start) >= width)) starts.push(start);
  }
  return { isUpward, spans: starts.map((start) => points.slice(start, start + width)) };
}
