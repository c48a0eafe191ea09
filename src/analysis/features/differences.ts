import { findPeak, type Peak, strongestFirst } from "../../readings/peaks";
import type { TraceAnalysis } from "../trace-analysis";
import { scoredPeaks } from "./trace-peaks";

/** A feature at its peak in one trace. */
export interface Excess extends Peak {
  readonly token: string;
  /** Its peak in the other trace, which is 0 where it does not fire there. */
  readonly otherActivation: number;
}

/** The features whose peak over the scored tokens is higher in one trace than in another, by how much higher. */
export function strongerIn(analysis: TraceAnalysis, other: TraceAnalysis, count: number): Excess[] {
  const otherPeaks = scoredPeaks(other);
  const computeExcess = ({ activation, otherActivation }: Excess) => activation - otherActivation;
  return strongestFirst(scoredPeaks(analysis))
    .map((peak) => ({
      ...peak,
      token: analysis.getText(peak.position),
      otherActivation: findPeak(otherPeaks, peak.index)?.activation ?? 0,
    }))
    .filter((feature) => computeExcess(feature) > 0)
    .sort((a, b) => computeExcess(b) - computeExcess(a))
    .slice(0, count);
}
