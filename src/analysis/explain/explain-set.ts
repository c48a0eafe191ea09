/** What drives a probe's scores in a whole set: the mean explanation of its true positives, its false ones, and so on. */
import type { Curve } from "../../probes/curve";
import {
  attributeFeatures,
  type Baseline,
  type FeatureReadout,
  getBaseline,
  isLacking,
} from "../../probes/explain/attribution";
import type { Probe } from "../../probes/probe";
import { findSide } from "../../probes/sides";
import type { TraceLink } from "../../protocol/sections";
import { sum } from "../../stats/summary";
import { addScaled } from "../../stats/vector";
import type { Trace } from "../../traces/trace";
import { isWordFeature } from "../features/word-marks";
import type { TraceAnalysis } from "../trace-analysis";
import { listContributions, listSentenceShares, type SentenceShare } from "./explain-trace";

/** The last two are for traces without a label that has a class. */
const OUTCOMES = [
  "true positives",
  "false positives",
  "false negatives",
  "true negatives",
  "flagged",
  "not flagged",
] as const;

export interface GroupFeature {
  readonly index: number;
  /** Its mean over the group's traces. */
  readonly contribution: number;
  /** The same in every group, by its outcome. */
  readonly byOutcome: Partial<Record<GroupExplanation["outcome"], number>>;
  /** The share of the group's traces in which it fires on a token that decides the score. */
  readonly rate: number;
  /** By its mean activation in the group. */
  readonly isLacking: boolean;
  readonly isWord: boolean;
}

/** The baseline plus all features plus `unexplained` is the mean score. */
export interface GroupExplanation {
  readonly outcome: (typeof OUTCOMES)[number];
  readonly traces: number;
  readonly score: number;
  /** Those that do most for the verdict first. */
  readonly features: readonly GroupFeature[];
  readonly unexplained: number;
  /** Those that do most for the verdict, one from a trace. */
  readonly sentences: readonly (SentenceShare & { readonly trace: TraceLink })[];
}

export interface SetExplanation extends Baseline {
  readonly set: string;
  readonly probe: string;
  /** Only those that have traces. */
  readonly groups: readonly GroupExplanation[];
  readonly notes: readonly string[];
}

interface Tally {
  /** 1 where the traces are flagged, and else -1. */
  readonly direction: number;
  traces: number;
  scores: number;
  /** Sums over the traces, with an entry for each feature. */
  readonly contributions: Float64Array;
  readonly activations: Float64Array;
  readonly firings: Uint32Array;
  readonly sentences: GroupExplanation["sentences"][number][];
}

const SENTENCES = 5;

export class SetExplainer {
  private readonly tallies = new Map<GroupExplanation["outcome"], Tally>();
  /** The longest trace, which is the best evidence of word features where the SAE's notes have none. */
  private longest?: TraceAnalysis;

  constructor(
    private readonly probe: Probe,
    private readonly readout: FeatureReadout | undefined,
  ) {}

  /** A trace without a score is passed over. */
  add(trace: Trace, link: TraceLink, analysis: TraceAnalysis, curve: Curve): void {
    const { score, isFlagged } = curve;
    if (score === null) return;
    const tally = this.getTally(
      findOutcome(trace.positive ?? findSide(trace.label, this.probe.labels), isFlagged),
      isFlagged,
    );
    tally.traces++;
    tally.scores += score;
    const push = ({ contribution }: SentenceShare) => tally.direction * contribution;
    const strongest = listSentenceShares(analysis, curve).reduce((best, one) => (push(one) > push(best) ? one : best));
    if (push(strongest) > 0) tally.sentences.push({ ...strongest, trace: link });
    tally.sentences.sort((first, second) => push(second) - push(first)).splice(SENTENCES);
    if (analysis.rows.length > (this.longest?.rows.length ?? 0)) this.longest = analysis;
    if (!this.readout) return;
    const { activations, contributions, positions } = attributeFeatures(
      curve,
      analysis.rows,
      analysis.lens,
      this.readout,
    );
    addScaled(tally.contributions, 1, contributions);
    addScaled(tally.activations, 1, activations);
    positions.forEach((position, feature) => (tally.firings[feature] += Number(position >= 0)));
  }

  /** @param top How many features to list for each group; 0 for all. */
  summarise(top: number): GroupExplanation[] {
    const { tallies, longest, readout } = this;
    const { baseline } = getBaseline(this.probe);
    return OUTCOMES.flatMap((outcome) => {
      const tally = tallies.get(outcome);
      if (!tally || !longest) return [];
      const { traces, sentences } = tally;
      const all = listContributions(tally.contributions.map((total) => total / traces));
      const listed = all
        .sort((first, second) => tally.direction * (second.contribution - first.contribution))
        .slice(0, top || undefined);
      const total = sum(tally.contributions) / traces;
      const features = listed.map(({ index, contribution }) => ({
        index,
        contribution,
        byOutcome: Object.fromEntries([...tallies].map(([name, one]) => [name, one.contributions[index] / one.traces])),
        rate: tally.firings[index] / traces,
        isLacking: !!readout && isLacking(readout, index, tally.activations[index] / traces),
        isWord: isWordFeature(longest, index),
      }));
      const score = tally.scores / traces;
      return { outcome, traces, score, features, unexplained: score - baseline - total, sentences };
    });
  }

  private getTally(outcome: GroupExplanation["outcome"], isFlagged: boolean): Tally {
    const width = this.readout?.weights.length ?? 0;
    const tally = this.tallies.get(outcome) ?? {
      direction: isFlagged ? 1 : -1,
      traces: 0,
      scores: 0,
      contributions: new Float64Array(width),
      activations: new Float64Array(width),
      firings: new Uint32Array(width),
      sentences: [],
    };
    this.tallies.set(outcome, tally);
    return tally;
  }
}

function findOutcome(positive: boolean | null, isFlagged: boolean): GroupExplanation["outcome"] {
  if (positive === null) return isFlagged ? "flagged" : "not flagged";
  return `${positive === isFlagged ? "true" : "false"} ${isFlagged ? "positives" : "negatives"}`;
}
