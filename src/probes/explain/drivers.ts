import type { Row } from "../../readings/rows";
import { range, sum } from "../../stats/summary";
import type { Curve, Point } from "../curve";
import { needsTokens } from "../inputs";
import { WINDOW_TOKENS } from "../pooling";
import { findDecidingTokens } from "./deciding";

const MOST_SPANS = 3;

/** The ranges of tokens that did most for a trace's verdict, the strongest first. None overlaps another. */
export function computeDrivers(curve: Curve, rows: readonly Row[]): { isUpward: boolean; spans: (readonly Point[])[] } {
  const { probe, neutral, isFlagged } = curve;
  if (curve.score === null) return { isUpward: false, spans: [] };
  const deciding = findDecidingTokens(curve, rows);
  const points = deciding ? curve.points.slice(deciding.start, deciding.start + deciding.weights.length) : curve.points;
  if (probe.pooling === "last") return { isUpward: isFlagged, spans: [points] };
  // The highest token or window is the whole score, whichever side of the threshold it is on.
  if (needsTokens(probe.pooling)) return { isUpward: true, spans: [points] };

  const width = Math.min(WINDOW_TOKENS, points.length);
  const computePush = (start: number) =>
    (isFlagged ? 1 : -1) * sum(points.slice(start, start + width).map(({ contribution }) => contribution - neutral));
  const windows = range(points.length - width + 1).map((start) => ({ start, push: computePush(start) }));
  const starts: number[] = [];
  for (const { start, push } of windows.sort((a, b) => b.push - a.push)) {
    if (starts.length === MOST_SPANS || push <= 0) break;
    if (starts.every((other) => Math.abs(other - start) >= width)) starts.push(start);
  }
  return { isUpward: isFlagged, spans: starts.map((start) => points.slice(start, start + width)) };
}
