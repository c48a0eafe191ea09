/** A threshold for a false-positive rate, from the scores of ordinary traces, and what it flags among them. */
import type { Interval } from "../../protocol/report";
import { findThreshold } from "../../stats/percentiles";
import { computeRate } from "../../stats/rates";
import { sorted } from "../../stats/summary";
import { splitQuartiles } from "../report/breakdown";

export interface BackgroundScore {
  readonly score: number;
  readonly group: number;
  /** How many of its tokens are scored. */
  readonly tokens: number;
}

/** The share of traces above a threshold, with its 95 % interval over groups. */
export interface FlagRate {
  readonly rate: number;
  readonly interval: Interval;
  readonly traces: number;
}

export interface CalibrationFigures extends FlagRate {
  readonly threshold: number;
  readonly groups: number;
  /** By quartile of scored tokens, each named like "12 to 40". */
  readonly byLength: readonly (FlagRate & { readonly tokens: string })[];
}

export function computeFlagRate(scores: readonly BackgroundScore[], threshold: number): FlagRate {
  const { rate, interval } = computeRate(
    scores.map(({ score }) => score > threshold),
    scores.map(({ group }) => group),
  );
  return { rate: rate ?? 0, interval: interval ?? [0, 1], traces: scores.length };
}

export function computeCalibration(scores: readonly BackgroundScore[], fpr: number): CalibrationFigures {
  const threshold = findThreshold(sorted(scores.map(({ score }) => score)), fpr);
  return {
    threshold,
    ...computeFlagRate(scores, threshold),
    groups: new Set(scores.map(({ group }) => group)).size,
    byLength: splitQuartiles(scores, ({ tokens }) => tokens).map(([tokens, some]) => ({
      tokens,
      ...computeFlagRate(some, threshold),
    })),
  };
}
