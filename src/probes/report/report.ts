import type { Control, Mistake, Report, ScoredTrace } from "../../protocol/report";
import { estimateAuroc } from "../../stats/intervals";
import { recallAt, rocCurve } from "../../stats/roc";
import { firstWords } from "../../traces/trace";
import { computeControl, type Rivals } from "../controls/controls";
import { type Dataset, type Entry, referenceTo } from "../dataset";
import { computeBackgroundRate } from "./background";
import { computeBreakdowns, fieldsOfTrace } from "./breakdown";
import { computeBins, isFlagged, computeRates } from "./figures";
import { ADVICE_ON_SPLIT_PAIRS, computeContrast, showsSplitPairs, describeVerdict, verdictOnOneClass } from "./verdict";
import { formatQuantity } from "../../protocol/wording";

/** What the caller says of a report. */
export interface Heading extends Pick<Report, "probe" | "setup"> {
  /** The fields to break it down by. */
  readonly by?: readonly string[];
}

type ScoredEntry = Entry & Pick<ScoredTrace, "score" | "margin" | "fold">;

interface Findings extends Pick<Report, "kind" | "threshold"> {
  readonly heading: Heading;
  readonly dataset: Dataset<ScoredEntry>;
  readonly rivals: Rivals;
  readonly random: Control;
  readonly shuffled: Control;
  readonly seed: number;
  /** Set where a label has a different class than in the probe's training. */
  readonly hasTurnedLabels?: boolean;
}

const TURNED_LABELS = "The positive labels are not those that the probe was trained with.";
const REVERSED =
  "The probe is below chance, which happens when its positives are these traces' negatives. Check which labels are positive " +
  '(--positive, or "Choose the Positive Labels" in the editor).';

const FEW_GROUPS = 30;
const FEWEST_NEGATIVES_FOR_RECALL = 300;
const MISTAKES_OF_A_KIND = 10;

export function buildReport(findings: Findings): Report {
  const { kind, heading, dataset, threshold, rivals, random, shuffled, seed, hasTurnedLabels } = findings;
  const { sets, entries, leftOut, notes } = dataset;
  const scores = entries.map(buildScoredTrace);
  const rates = computeRates(scores);
  const { auroc, interval } = estimateAuroc(scores, seed);
  const contrast = computeContrast(scores, rivals, seed);
  const hasManyNegatives = auroc !== null && rates.traces - rates.positives >= FEWEST_NEGATIVES_FOR_RECALL;
  // One fold has too few negatives for a rate of 1 %, so the folds' thresholds are all moved by one amount.
  const margins = scores.map(({ positive, margin }) => ({ positive, score: margin }));
  const tfidf = computeControl("tfidf", rivals.tfidf, seed);
  const tfidfWithin = computeControl("tfidfWithin", rivals.tfidfWithin, seed);
  const hasSplitPairs = showsSplitPairs(kind === "training" ? tfidf : tfidfWithin);
  const isReversed = kind === "evaluation" && interval !== null && interval[1] < 0.5;
  const verdict =
    auroc === null
      ? verdictOnOneClass(rates.positives > 0, rates.flagRate)
      : describeVerdict(auroc, contrast, { random: random.spread, hasSplitPairs });
  const origin = kind === "training" ? 0 : threshold;
  const described = entries.map((entry, at) => ({
    ...scores[at],
    fields: fieldsOfTrace(entry.trace, sets[entry.set]),
  }));
  return {
    kind,
    probe: heading.probe,
    setup: heading.setup,
    sets,
    verdict: hasTurnedLabels ? `${TURNED_LABELS} ${verdict}` : verdict,
    contrast,
    auroc,
    interval,
    ...rates,
    groups: countGroups(entries),
    threshold,
    recallAtOnePercent: hasManyNegatives ? recallAt(margins, 0.01) : null,
    background: computeBackgroundRate(scores, dataset.background),
    controls: {
      length: computeControl("length", rivals.length, seed),
      tfidf,
      tfidfWithin,
      prompt: computeControl("prompt", rivals.prompt, seed),
      norm: computeControl("norm", rivals.norm, seed),
      random,
      shuffled,
    },
    roc: rocCurve(scores),
    histogram: {
      measure: kind === "training" ? "Held-out score minus its fold's threshold" : "Score",
      threshold: origin,
      bins: computeBins(scores, origin),
    },
    breakdowns: computeBreakdowns(described, heading.by, seed),
    mistakes: [...worstMistakes(entries, "false positive"), ...worstMistakes(entries, "false negative")],
    scores,
    leftOut,
    notes: [
      ...(isReversed ? [REVERSED] : []),
      ...(hasSplitPairs ? [ADVICE_ON_SPLIT_PAIRS] : []),
      ...notesOnGroups(entries),
      ...notes,
    ],
  };
}

export function countGroups(entries: readonly Entry[]): number {
  return new Set(entries.map(({ group }) => group)).size;
}

export function notesOnGroups(entries: readonly Entry[]): string[] {
  const groups = countGroups(entries);
  if (groups >= FEW_GROUPS) return [];
  return [`With only ${formatQuantity(groups, "independent group")}, fewer than ${FEW_GROUPS}, the figures are rough.`];
}

function buildScoredTrace(entry: ScoredEntry): ScoredTrace {
  const { positive, score, margin, group, fold } = entry;
  return { ...referenceTo(entry), positive, score, margin, group, fold };
}

function worstMistakes(entries: readonly ScoredEntry[], kind: Mistake["kind"]): Mistake[] {
  return entries
    .filter((entry) => entry.positive === (kind === "false negative") && entry.positive !== isFlagged(entry))
    .sort((a, b) => Math.abs(b.margin) - Math.abs(a.margin))
    .slice(0, MISTAKES_OF_A_KIND)
    .map((entry) => ({ ...buildScoredTrace(entry), kind, opening: firstWords(entry.trace.turns) }));
}
