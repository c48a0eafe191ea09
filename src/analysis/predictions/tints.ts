/** How predictions colour a token. The scales are fixed, so that two traces compare. */
import type { ModelTint } from "../../protocol/reading";
import type { TraceAnalysis } from "../trace-analysis";
import type { TokenPrediction } from "./predictions";

interface Scale {
  readonly measure: string;
  readonly low: string;
  readonly high: string;
  /** From 0 to 1 between the two ends. @param norm Of the token's activations. */
  readonly place: (value: number, norm: number) => number;
}

/** A light adapter and another model differ a thousandfold, so those two scales are logarithmic. */
const SCALES: Record<ModelTint, Scale> = {
  surprisal: { measure: "surprisal in nats", low: "0", high: "12", place: (nats) => nats / 12 },
  kl: { measure: "KL in nats, log scale", low: "0.01", high: "10", place: (nats) => Math.log10(nats / 0.01) / 3 },
  distance: {
    measure: "distance over norm, log scale",
    low: "1 %",
    high: "100 %",
    place: (distance, norm) => (distance > 0 ? Math.log10(distance / norm / 0.01) / 2 : 0),
  },
};

export function describeScale(tint: ModelTint): Omit<Scale, "place"> {
  const { measure, low, high } = SCALES[tint];
  return { measure, low, high };
}

/** From 0 to 1. Undefined where the token has no such value. */
export function computeTintStrength(
  tint: ModelTint,
  prediction: TokenPrediction | undefined,
  norm: number,
): number | undefined {
  const value = prediction?.[tint] ?? undefined;
  return value && Math.max(0, Math.min(1, SCALES[tint].place(value, norm)));
}

/** Such a lens is tinted by surprisal without being asked. */
export function hasNothingElse({ lens, curves }: TraceAnalysis): boolean {
  return !lens.sae && curves.length === 0;
}
