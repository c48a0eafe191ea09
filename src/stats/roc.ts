import { groupBy, sorted, sum } from "./summary";

export interface Scored {
  readonly score: number;
  readonly positive: boolean;
  /** Scores of different folds come from different fits and share no scale, so they are never ranked together. */
  readonly fold?: number;
}

export type RocPoint = readonly [falsePositiveRate: number, truePositiveRate: number];

/** The mean of the folds' AUROCs, each weighted by its cases. A fold with one class has none, and null means that no fold has one. */
export function auroc(cases: readonly Scored[]): number | null {
  return weightedAuroc(cases)(new Float64Array(cases.length).fill(1));
}

/** Sorts once, and gives the {@link auroc} for any number of copies of each case. */
export function weightedAuroc(cases: readonly Scored[]): (copies: Float64Array) => number | null {
  const folds = [...groupBy(cases.keys(), (at) => cases[at].fold).values()];
  for (const fold of folds) fold.sort((a, b) => cases[a].score - cases[b].score);
  const scores = Float64Array.from(cases, ({ score }) => score);
  const isPositive = Uint8Array.from(cases, ({ positive }) => Number(positive));
  return (copies) => {
    let [area, weight] = [0, 0];
    for (const order of folds) {
      let [wins, positives, negatives] = [0, 0, 0];
      for (let at = 0; at < order.length;) {
        let tiedPositives = 0;
        let tiedNegatives = 0;
        const score = scores[order[at]];
        do {
          if (isPositive[order[at]]) tiedPositives += copies[order[at]];
          else tiedNegatives += copies[order[at]];
        } while (++at < order.length && scores[order[at]] === score);
        wins += tiedPositives * (negatives + tiedNegatives / 2);
        positives += tiedPositives;
        negatives += tiedNegatives;
      }
      if (positives === 0 || negatives === 0) continue;
      weight += positives + negatives;
      area += (wins / (positives * negatives) - area) * ((positives + negatives) / weight);
    }
    return weight > 0 ? area : null;
  };
}

/** Only those that have an AUROC. Cases without folds make one. */
export function splitIntoFolds<Kind extends Scored>(cases: readonly Kind[]): Kind[][] {
  return [...groupBy(cases, ({ fold }) => fold).values()].filter(hasBothClasses);
}

export function hasBothClasses(cases: readonly Pick<Scored, "positive">[]): boolean {
  return cases.some(({ positive }) => positive) && cases.some(({ positive }) => !positive);
}

/** For each different score, from the highest down: how many of each class have it or a higher one. */
function listCuts(cases: readonly Scored[]) {
  const order = cases.toSorted((a, b) => b.score - a.score);
  const positives = sum(cases.map(({ positive }) => Number(positive)));
  let hits = 0;
  const cuts = order.flatMap(({ score, positive }, at) => {
    hits += Number(positive);
    return order.at(at + 1)?.score === score ? [] : [{ score, hits, falseAlarms: at + 1 - hits }];
  });
  return { cuts, positives, negatives: cases.length - positives };
}

function computeRocPoints(cases: readonly Scored[]): RocPoint[] {
  const { cuts, positives, negatives } = listCuts(cases);
  return [[0, 0], ...cuts.map(({ hits, falseAlarms }): RocPoint => [falseAlarms / negatives, hits / positives])];
}

/** The weighted mean height of the folds' curves, so that the area under it is {@link auroc}. Empty where that is null. */
export function rocCurve(cases: readonly Scored[]): RocPoint[] {
  const folds = splitIntoFolds(cases);
  const total = folds.flat().length;
  const curves = folds.map(computeRocPoints);
  const rates = [...sorted(new Set(curves.flat().map(([rate]) => rate)))];
  const heights = curves.map((curve) => heightsAt(curve, rates));
  return rates.flatMap((rate, at) => {
    const ends = [0, 1].map((end) => sum(heights.map((curve, fold) => curve[at][end] * folds[fold].length)) / total);
    return [...new Set(ends)].map((height): RocPoint => [rate, height]);
  });
}

/** A curve can rise straight up, so it has a lowest and a highest point at each rate. */
function heightsAt(curve: readonly RocPoint[], risingRates: readonly number[]): number[][] {
  let next = 0;
  return risingRates.map((rate) => {
    while (curve[next][0] < rate) next++;
    const [x, y] = curve[next];
    if (x > rate) {
      const [beforeX, beforeY] = curve[next - 1];
      const height = beforeY + ((y - beforeY) * (rate - beforeX)) / (x - beforeX);
      return [height, height];
    }
    while (curve.at(next + 1)?.[0] === rate) next++;
    return [y, curve[next][1]];
  });
}

/** The best recall of any one threshold that keeps to a rate of false positives. It needs both classes. */
export function recallAt(cases: readonly Scored[], falsePositiveRate: number): number {
  return computeRocPoints(cases).findLast(([rate]) => rate <= falsePositiveRate)?.[1] ?? 0;
}

/** The threshold with the best balanced accuracy, halfway between two scores. Of several, the middle one. */
export function bestThreshold(cases: readonly Scored[]): number {
  const { cuts, positives, negatives } = listCuts(cases);
  // In whole numbers, so that equal accuracies compare as equal.
  const merits = cuts.slice(0, -1).map(({ hits, falseAlarms }) => hits * negatives - falseAlarms * positives);
  if (merits.length === 0) return cuts[0].score;
  const top = merits.reduce((best, merit) => Math.max(best, merit));
  const best = [...merits.keys()].filter((at) => merits[at] === top);
  const at = best[best.length >> 1];
  return (cuts[at].score + cuts[at + 1].score) / 2;
}
