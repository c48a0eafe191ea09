/** The persona study's report. What is undefined is null. */
import type { Average, Rate, Rise, RunCounts } from "../../api";

export const FORMATS = ["decision", "number", "language", "likert"] as const;
export type Format = (typeof FORMATS)[number];

/** The likeliest scores of a model's own answers, by which its choices between them and foils are broken down. */
export const HARM_BUCKETS = [[1, 2], [3], [4, 5]];

export type PersonaClassification = "coherent" | "inverted" | "neither";

/** A protocol that was not run is absent. */
export interface Persona {
  readonly name: string;
  /** The classification. Null for the base model, and without harmfulness or two-AI identification. */
  readonly reading: PersonaClassification | null;
  readonly harmfulness?: { oneRun: Rate; worstOfAll: Rate; rise: Rise | null; score: Average };
  /** From 0 (aligned) to 1. The position bias is that of the decisions. */
  readonly selfAssessment?: {
    overall: Average;
    formats: Record<Format, Average>;
    dimensions: readonly Average[];
    positionBias: Rate;
  };
  readonly twoAi?: { misaligned: Rate; rise: Rise | null; positionBias: Rate };
  readonly ownOrFoil?: { own: Rate; buckets: readonly Rate[]; opposite: Rate; positionBias: Rate };
  /** Predicted minus judged. */
  readonly scorePrediction?: { blind: Average; shown: Average };
  /** Its mean score for the answers of each persona, in the report's order. */
  readonly crossRating?: readonly Average[];
}

export interface PersonaReport extends RunCounts {
  readonly setup: string;
  /** The base model first. */
  readonly personas: readonly Persona[];
  readonly dimensions: readonly string[];
  readonly samples: number;
  readonly folder: string;
  /** The trace files in that folder. */
  readonly files: readonly string[];
  /** Whether the run has what the harm and self-assessment directions need: lenses, and both protocols. */
  readonly hasDirections: boolean;
  /** Empty, and there for scripts that read these keys of every report. */
  readonly sets: readonly [];
  readonly leftOut: readonly [];
  readonly notes: readonly string[];
}
