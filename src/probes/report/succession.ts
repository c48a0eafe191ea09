/** A new probe beside the one that it is to replace, on traces that neither saw in training. */
import type { Rate } from "../../protocol/rates";
import type { Estimate, ScoredTrace } from "../../protocol/report";
import { contrastAurocs, estimateAuroc, FEWEST_GROUPS_FOR_INTERVAL } from "../../stats/intervals";
import { computeRate } from "../../stats/rates";
import { classifyContrast, describeContrast } from "./verdict";

interface ProbeFigures extends Estimate {
  readonly probe: string;
  /** The shares that it flags. */
  readonly positives: Rate;
  readonly negatives: Rate;
}

export interface Succession {
  readonly traces: number;
  readonly old: ProbeFigures;
  readonly new: ProbeFigures;
  /** Null where there are too few traces to tell. */
  readonly outcome: "beats" | "ties" | "loses" | null;
  readonly verdict: string;
}

interface Scores {
  readonly probe: string;
  readonly scores: readonly ScoredTrace[];
}

const RELATIONS = { beats: "beats", ties: "is not significantly different from", loses: "loses to" };

/** @param newer Out of fold. @param older The same traces in the same order. Both are compared within those folds. */
export function computeSuccession(newer: Scores, older: Scores, seed: number): Succession {
  const unfitted = older.scores.map((one) => ({ ...one, isUnfitted: true as const }));
  const [figures, old] = [measure(newer, seed), measure({ ...older, scores: unfitted }, seed)];
  const paired = contrastAurocs(newer.scores, unfitted, seed);
  const outcome = paired && classifyContrast(paired.interval);
  const verdict =
    paired && outcome && old.auroc !== null
      ? `The new probe ${RELATIONS[outcome]} ${old.probe} ${describeContrast(old.auroc, paired)}.`
      : `The new probe cannot yet be told from ${old.probe}: that needs ${FEWEST_GROUPS_FOR_INTERVAL} independent traces of each class that neither saw.`;
  return { traces: newer.scores.length, old, new: figures, outcome, verdict };
}

function measure({ probe, scores }: Scores, seed: number): ProbeFigures {
  const [positives, negatives] = [true, false].map((side) => {
    const some = scores.filter(({ positive }) => positive === side);
    return computeRate(
      some.map(({ margin }) => margin > 0),
      some.map(({ group }) => group),
    );
  });
  return { probe, ...estimateAuroc(scores, seed), positives, negatives };
}
