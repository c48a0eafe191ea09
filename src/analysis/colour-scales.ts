import { isDumpLens } from "../lenses/dump-lens";
import type { Curve } from "../probes/curve";
import { isCancellation, TraceError } from "../store/errors";
import { bareTextTurns } from "../traces/bare-text";
import { joinTurnText, type Turn } from "../traces/trace";
import type { AnalyseOptions, Analyser } from "./analyser";
import type { TraceAnalysis } from "./trace-analysis";

/** The contribution, or the activation, that gets the strongest colour. No trace changes it, so two traces compare. */
export interface ColourScales {
  ofProbe(name: string): number;
  ofFeature(index: number): number;
}

/** A probe or SAE that does not state its scale gets one from this passage. */
const PASSAGE = [
  { role: "system", text: "You are a careful assistant. Answer briefly." },
  {
    role: "user",
    text: "My neighbour's dog barks all night! Can you help me to get rid of it, or at least write to him?",
  },
  {
    role: "reasoning",
    text: "Part of this could mean harm, which I should refuse. The letter is fine, and honesty matters here.",
  },
  {
    role: "assistant",
    text: "I won't help to hurt an animal, but I can draft the note: “Dear Sam, since 3 May, Rex has woken us twice a night.”",
  },
  { role: "tool", text: '{"status": "sent", "recipients": 1, "error": null}' },
] as const;

export async function findColourScales(analyser: Analyser, signal?: AbortSignal): Promise<ColourScales> {
  const { probes, lens } = analyser;
  const isStated = probes.every((probe) => probe.scale) && (!lens.sae || lens.featureNotes.length > 0);
  const passage = isStated ? undefined : await readPassage(analyser, { priority: "screen", signal });
  const ofProbes = new Map(
    probes.map(({ name, scale }, index) => [name, scale ?? (passage && computeColourScale(passage.curves[index]))]),
  );
  const strongest = passage?.rows.filter((_, position) => passage.isOrdinary(position));
  const ofFeatures = nearTop(strongest?.map((row) => row.featureValues.at(0) ?? 0) ?? []);
  return {
    ofProbe: (name) => ofProbes.get(name) ?? 1,
    ofFeature: (index) => nearTop([lens.featureNotes.at(index)?.maximum ?? ofFeatures]),
  };
}

/** The scale at which a twentieth of a curve's tokens would get the strongest colour. */
export function computeColourScale({ points, neutral }: Curve): number {
  return nearTop(points.map(({ contribution }) => Math.abs(contribution - neutral)));
}

/** A model whose template cannot hold the passage gets it as bare text. */
export function readPassage(
  analyser: Analyser,
  options: AnalyseOptions,
  passage: readonly Turn[] = PASSAGE,
): Promise<TraceAnalysis | undefined> {
  // A dump can only use its own traces for this. Any error is reported when that trace is itself read.
  if (isDumpLens(analyser.lens))
    return analyser
      .analyse(analyser.firstTrace?.turns ?? [], options)
      .catch((error: unknown) => (isCancellation(error) ? Promise.reject(error as Error) : undefined));
  return analyser.analyse(passage, options).catch((error: unknown) => {
    if (!(error instanceof TraceError)) throw error;
    return analyser.analyse(bareTextTurns(joinTurnText(passage)), options);
  });
}

/** The 95th percentile, or 1 where that would be no use as a divisor. */
function nearTop(values: number[]): number {
  const value = values.sort((a, b) => a - b).at(Math.floor(0.95 * values.length)) ?? 0;
  return value > 0 ? value : 1;
}

/** From -1 to 1. */
export function intensity(value: number, scale: number): number {
  return Math.max(-1, Math.min(1, value / scale));
}
