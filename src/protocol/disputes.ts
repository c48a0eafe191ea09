/** What finding disputes and summing up a review give, as plain data. Names, labels and notes are users' text. */
import type { Estimate } from "./report";
import { formatFigure } from "./wording";

/** What is voted for where a dataset has no labels: whether a trace shows the behaviour. */
export const YES_OR_NO = ["no", "yes"];

/** The vote that names no label. */
export const UNSURE = "unsure";

export interface Sources {
  /** Paths of other detectors' files. */
  readonly predictions: readonly string[];
  /** The dataset's own fields in which raters gave a label. */
  readonly raters: readonly string[];
  /** Names of the lens's probes. */
  readonly probes: readonly string[];
  /** Whether a probe is fitted to the dataset itself, and each trace scored by a fit that never saw it. */
  readonly outOfFold: boolean;
}

/** What one source makes of one trace. */
export interface Opinion {
  readonly source: string;
  readonly says: string;
  readonly score?: number;
  readonly objects: boolean;
}

export interface Dispute {
  readonly id: string;
  readonly label: string | null;
  /** One for each source that objects. */
  readonly reasons: readonly string[];
  /** The mean over those sources, from 0 to 1. */
  readonly confidence: number;
  readonly status: Status;
  /** Null until a majority or an adjudicator has settled it. */
  readonly settledLabel: string | null;
}

export interface SourceSummary {
  readonly name: string;
  readonly kind: "predictions" | "probe" | "column" | "votes";
  /** How many traces it gives a prediction for. */
  readonly traces: number;
  readonly objections: number;
  /** How many of those are in its AUROC. */
  readonly scored: number;
  /** Under the dataset's labels. Null for a source without scores. */
  readonly auroc: number | null;
  readonly note?: string;
}

export interface RaterPair {
  readonly raters: readonly [string, string];
  readonly traces: number;
  readonly kappa: number | null;
  readonly labels: readonly string[];
  /** A row for each label of the first rater, and a column for each of the second. */
  readonly confusion: readonly (readonly number[])[];
}

export interface Agreement {
  readonly alpha: number | null;
  /** Only two raters have one. */
  readonly kappa: number | null;
  /** How many traces have two labels or more. */
  readonly traces: number;
  /** Whose labels these are, and on which traces, in a sentence. */
  readonly covers: string;
  readonly pairs: readonly RaterPair[];
}

export interface Disputes {
  readonly traces: number;
  /** The strongest first. */
  readonly disputes: readonly Dispute[];
  readonly sources: readonly SourceSummary[];
  readonly agreement: Agreement;
}

export const STATUSES = ["confirmed", "changed", "unresolved", "unreviewed"] as const;
export type Status = (typeof STATUSES)[number];

export interface Change {
  readonly id: string;
  readonly from: string | null;
  readonly to: string;
  /** The adjudicator, or the raters of the majority. */
  readonly by: string;
}

export interface RaterProgress {
  readonly rater: string;
  readonly voted: number;
  readonly blind: number;
  readonly unsure: number;
  /** How many of the blind votes were changed or taken back, once the label and scores had been seen. */
  readonly changedLater: number;
}

export interface DetectorResult {
  readonly name: string;
  readonly original: Estimate;
  /** Under the labels that the first blind votes settle. */
  readonly blind: Estimate;
  /** With later votes and decisions, which were made in sight of the scores. */
  readonly settled: Estimate;
}

export interface ReviewSummary {
  readonly dataset: string;
  readonly traces: number;
  readonly queued: number;
  readonly statuses: Readonly<Record<Status, number>>;
  readonly raters: readonly RaterProgress[];
  /** That of the votes, and then that of the rater columns, if there are any. */
  readonly agreements: readonly Agreement[];
  readonly changes: readonly Change[];
  readonly detectors: readonly DetectorResult[];
  /** Whether some traces lack blind votes, which biases the detectors' new AUROCs upward. */
  readonly isPartial: boolean;
  /**
   * Votes on a trace that the dataset no longer has, or that has the same text as another, so that the vote is
   * ambiguous.
   */
  readonly stale: readonly { readonly id: string; readonly rater: string; readonly label: string }[];
  readonly notes: readonly string[];
}

export function describeAgreement({ alpha, kappa, covers }: Agreement): string {
  const figures = [
    alpha !== null && `α = ${formatFigure(alpha, 4)}`,
    kappa !== null && `κ = ${formatFigure(kappa, 4)}`,
  ];
  return `${figures.filter(Boolean).join(", ") || "No agreement can be measured"}. ${covers}`;
}

export function describeOpinion({ source, says, score }: Opinion): string {
  return `${source} says ${says}${score === undefined ? "" : ` (${formatFigure(score)})`}`;
}

export function describeAnswer({ says, objects }: Opinion): string {
  return objects ? `${says} (objects)` : says;
}
