import { auroc, bestThreshold, type Scored } from "./roc";
import { indexOfLargest, range } from "./summary";

export interface Folded {
  readonly positive: boolean;
  readonly fold: number;
}

/**
 * Fits each candidate, such as a layer with a penalty, to some members and scores the others.
 * @returns [candidates][tested]
 */
export type Trial = (trained: readonly number[], tested: readonly number[]) => number[][];

export interface Choice {
  readonly candidate: number;
  readonly threshold: number;
}

/** A member's score from a fit, a candidate and a threshold that are all independent of its fold. */
export interface HeldOut extends Choice {
  readonly score: number;
}

/**
 * Nested cross-validation, in which each fold's inner folds are the other folds. The fit that leaves out folds i and j
 * then serves both of them, so five folds take 15 trials.
 */
export class NestedFolds {
  /** By the folds that were left out: [candidates][members], and NaN for those that were trained on. */
  private readonly scores = new Map<string, Float64Array[]>();
  private readonly folds: number[];

  constructor(
    private readonly members: readonly Folded[],
    trial: Trial,
  ) {
    this.folds = [...new Set(members.map(({ fold }) => fold))].sort((a, b) => a - b);
    for (const first of this.folds) {
      for (const second of this.folds.filter((fold) => fold >= first)) {
        const isTested = (at: number) => members[at].fold === first || members[at].fold === second;
        const tested = range(members.length).filter(isTested);
        const trained = range(members.length).filter((at) => !isTested(at));
        const spread = trial(trained, tested).map((scores) => {
          const all = new Float64Array(members.length).fill(NaN);
          tested.forEach((at, place) => (all[at] = scores[place]));
          return all;
        });
        this.scores.set(getKey(first, second), spread);
      }
    }
  }

  static countTrials(folds: number): number {
    return (folds * (folds + 1)) / 2;
  }

  /**
   * The candidate with the best mean AUROC (of equals, the first), and its threshold by balanced accuracy.
   * @param unseen A fold that has no part in the choice.
   */
  choose(candidates: readonly number[], unseen?: number): Choice {
    const cases = candidates.map((candidate) =>
      this.members.flatMap(({ positive, fold }, at): Scored[] =>
        fold === unseen ? [] : [{ positive, fold, score: this.computeScore(at, candidate, unseen ?? fold) }],
      ),
    );
    const best = indexOfLargest(cases.map((scored) => auroc(scored) ?? 0));
    return { candidate: candidates[best], threshold: bestThreshold(cases[best]) };
  }

  /** For each member. */
  heldOut(candidates: readonly number[]): HeldOut[] {
    const choices: Choice[] = [];
    for (const fold of this.folds) choices[fold] = this.choose(candidates, fold);
    return this.members.map(({ fold }, at) => ({
      ...choices[fold],
      score: this.computeScore(at, choices[fold].candidate, fold),
    }));
  }

  /** From the fit that saw neither the member's fold nor the other one. */
  private computeScore(member: number, candidate: number, otherFold: number): number {
    return this.scores.get(getKey(this.members[member].fold, otherFold))?.[candidate][member] ?? NaN;
  }
}

function getKey(first: number, second: number): string {
  return [Math.min(first, second), Math.max(first, second)].join();
}
