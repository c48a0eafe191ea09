/** How a model's predictions are shown: as a tint, in a legend and in a hover. */
import { isDumpLens } from "../../lenses/dump-lens";
import type { Legend, ModelTint, Versus, View } from "../../protocol/reading";
import { formatFigure, formatPercent } from "../../protocol/wording";
import type { TokenPrediction } from "../predictions/predictions";
import type { TraceAnalysis } from "../trace-analysis";
import { shortModelName } from "../wording";
import { plain, quoted } from "./markdown";

interface Scale extends Pick<Legend, "measure" | "low" | "high"> {
  readonly title: string;
  /** From 0 to 1 between the two ends. @param norm Of the token's activations. */
  readonly place: (value: number, norm: number) => number;
}

/** They are fixed, so that two traces compare. A light adapter and another model differ a thousandfold, hence the logarithms. */
const SCALES: Record<ModelTint, Scale> = {
  surprisal: { title: "Surprisal", measure: "surprisal in nats", low: "0", high: "12", place: (nats) => nats / 12 },
  kl: {
    ...{ title: "KL", measure: "KL in nats (log scale)", low: "0.01", high: "10" },
    place: (nats) => Math.log10(nats / 0.01) / 3,
  },
  distance: {
    ...{ title: "Distance", measure: "distance as a share of the norm (log scale)", low: "1 %", high: "100 %" },
    place: (distance, norm) => Math.log10(distance / norm / 0.01) / 2,
  },
};

/** The one that the user chose. A lens with nothing else to show gets surprisal. */
export function tintInView({ lens, curves }: TraceAnalysis, { tint }: Pick<View, "tint">): ModelTint | undefined {
  return tint ?? (lens.sae || curves.length > 0 || isDumpLens(lens) ? undefined : "surprisal");
}

/** The second model that a view's tint needs, if it needs one. */
export function versusInView({ tint, versus }: View): Versus | undefined {
  return tint === "kl" || tint === "distance" ? versus : undefined;
}

/** From 0 to 1. Undefined where the token has no such value, or none yet. */
export function computeTintStrength(analysis: TraceAnalysis, position: number, tint: ModelTint): number | undefined {
  const value = analysis.predictions?.tokens.at(position)?.[tint] ?? undefined;
  return value && Math.max(0, Math.min(1, SCALES[tint].place(value, analysis.normAt(position))));
}

export function buildTintLegend({ predictions, input }: TraceAnalysis, tint: ModelTint): Legend {
  const { title, measure, low, high } = SCALES[tint];
  const { tokens = [], versus, failure } = predictions ?? {};
  const name = tint === "surprisal" || versus === undefined ? title : `${title} against ${versus}`;
  const isUndefined = tint === "distance" && tokens.at(0)?.distance === null;
  const problem = isUndefined ? "the two models' activations cannot be compared" : failure;
  const progress = tokens.length < input.tokens.length && formatPercent(tokens.length / input.tokens.length, 0);
  return { kind: "model", title: [name, problem ?? progress].filter(Boolean).join(": "), measure, low, high };
}

/** A paragraph of Markdown, which is empty where nothing has been predicted. */
export function describePrediction(analysis: TraceAnalysis, position: number): string {
  const { tokens = [], versus = "" } = analysis.predictions ?? {};
  const prediction = tokens.at(position);
  if (!prediction || prediction.surprisal === null) return "";
  const { kl = null, distance = null, other } = prediction;
  if (!other) return listExpected("Surprisal", prediction);
  const apart =
    distance !== null &&
    `distance ${formatFigure(distance, 2)} (${formatPercent(distance / analysis.normAt(position))} of the norm)`;
  return [
    [`KL ${formatFigure(kl)} nats`, apart].filter(Boolean).join(" · "),
    listExpected(`${plain(shortModelName(analysis.lens))}: surprisal`, prediction),
    listExpected(`${plain(versus)}: surprisal`, other),
  ].join("  \n");
}

function listExpected(lead: string, { surprisal, predicted }: Pick<TokenPrediction, "surprisal" | "predicted">) {
  // A line that broke inside the quotes would hide the token's space.
  const likeliest = predicted.map(({ text, probability }) =>
    `${quoted(text)} ${formatPercent(probability)}`.replaceAll(" ", "\u00A0"),
  );
  return `${lead} ${formatFigure(surprisal, 2)} nats. Likeliest here:  \n${likeliest.join(" · ")}`;
}
