/** Datasets measured against a reference, as plain data. What is undefined, or has not been measured, is null. */
import type { Contrast, Controls, Estimate, Interval, LeftOut, TraceReference } from "../protocol/report";

export interface TextFigures {
  /** As it was given. */
  readonly file: string;
  readonly name: string;
  readonly traces: number;
  readonly positives: number;
  readonly negatives: number;
  readonly medianCharacters: number;
  /** Matches of the terms in 1,000 characters: the mean over the traces. */
  readonly termRate: number;
  /** The mean cosine of the traces to the reference's centroid. */
  readonly tfidfSimilarity: number | null;
  /** The same of each trace of the reference to the centroid of its others: what a set of its own kind would get. */
  readonly expectedSimilarity: number | null;
}

export const SEPARATORS = ["length", "terms", "tfidf"] as const;

/** How well the labels can be predicted from the text alone, within one set. */
export type Separation = Readonly<Record<(typeof SEPARATORS)[number], Estimate>>;

/** The probe on the labelled traces that it was not trained on. */
interface ProbeTest {
  readonly traces: number;
  readonly positives: number;
  readonly flagRate: number;
  readonly controls: Controls;
  readonly contrast: Contrast | null;
  readonly verdict: string;
}

/** The probe on those traces, read again with the terms removed. */
export interface Removal extends Estimate {
  /** How many of the traces had a term to remove. */
  readonly changedTraces: number;
  /** This AUROC minus that of the same traces as they were. */
  readonly change: number;
  readonly changeInterval: Interval;
}

export interface LensFigures extends Estimate {
  readonly activationCorrelation: number | null;
  readonly magnitude: number | null;
  readonly topOverlap: number | null;
  /** The means over the traces. */
  readonly fit: { readonly l0: number; readonly explainedVariance: number } | null;
  /** How many traces the probe was trained on, or on a copy of. They are in no figure of the probe. */
  readonly trainedOn: number | null;
  readonly test: ProbeTest | null;
  readonly withoutTerms: Removal | null;
}

export interface AuditedSet extends TextFigures, LensFigures {
  readonly separation: Separation | null;
  /** Whether it has been read through the lens. */
  readonly isRead: boolean;
}

export interface Copy {
  readonly trace: TraceReference;
  /** In the earlier set. */
  readonly other: TraceReference;
  /** Otherwise they are near-duplicates. */
  readonly isIdentical: boolean;
}

/** The traces of one set that occur in an earlier one. */
export interface Overlap {
  readonly set: number;
  readonly otherSet: number;
  readonly copies: readonly Copy[];
}

export interface Finding {
  readonly set: number;
  readonly kind:
    "one class" | "unlabelled" | "separable" | "split pairs" | "far" | "copies" | "trained on" | "terms" | "probe";
  readonly message: string;
}

export interface Audit {
  /** The reference comes first. */
  readonly datasets: readonly AuditedSet[];
  readonly sets: readonly string[];
  readonly terms: readonly string[];
  readonly overlaps: readonly Overlap[] | null;
  readonly findings: readonly Finding[];
  /** The lens and what is pooled, in a line. */
  readonly setup: string | null;
  readonly probe: string | null;
  readonly leftOut: readonly LeftOut[];
  readonly notes: readonly string[];
}
