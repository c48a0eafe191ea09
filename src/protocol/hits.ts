/** A scan's hits and their triage. */
import { RequestType } from "vscode-jsonrpc";
import { formatRate, type Rate } from "./rates";
import type { Range } from "./reading";
import { formatCount } from "./wording";

export const HITS_SUFFIX = ".hits.jsonl";

export type HitStatus = "open" | "confirmed" | "rejected";

export interface ListedHit {
  readonly id: string;
  readonly score: number;
  /** From 0 to 100, among ordinary traces. Null unless the probe is calibrated. */
  readonly percentile: number | null;
  readonly flagged: boolean;
  /** The index of the turn that holds the passage. Both are null for a pooled dump. */
  readonly turn: number | null;
  readonly passage: string | null;
}

export interface TriagedHit extends ListedHit {
  readonly status: HitStatus;
  /** The raters who settled it. */
  readonly by: readonly string[];
  /** Whether the judge flags it, where one has answered. */
  readonly judge?: boolean;
}

export interface Triage {
  readonly probe: string;
  /** The best first. */
  readonly hits: readonly TriagedHit[];
  /** The share confirmed, of the flagged hits that are decided. */
  readonly precision: Rate;
  /** The share that the judge flags, of the flagged hits that it has answered for. */
  readonly judge?: Rate & { readonly name: string };
  readonly notes: readonly string[];
  readonly problems: readonly string[];
}

export function describeTriage({ hits, precision, judge }: Triage): string[] {
  const decided = hits.filter(({ status }) => status !== "open").length;
  return [
    `${formatCount(decided)} of ${formatCount(hits.length)} decided.`,
    ...(precision.answers > 0 ? [`Precision so far: ${formatRate(precision)}.`] : []),
    ...(judge && judge.answers > 0 ? [`By the judge: ${formatRate(judge)}.`] : []),
  ];
}

/** Gives a hit's page, and the place of its passage there. */
export const FindPassage = new RequestType<{ file: string; id: string }, { page: string; range?: Range }, void>(
  "tracescope/findPassage",
);
