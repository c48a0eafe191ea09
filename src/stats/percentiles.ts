/** Where a score lies among those of a background, and the score that a given share of them exceed. */

/** `scores[i]` is the `shares[i]` quantile. Both rise. */
export interface Quantiles {
  readonly shares: number[];
  readonly scores: number[];
}

/** From the top, ranks are kept this share of their distance from the top apart, and never more than the widest step. */
const [TAIL_STEP, WIDEST_STEP] = [0.02, 0.002];

/** Some hundreds of the order statistics. Each of the highest hundred is kept, as hits lie among those. */
export function computeQuantiles(sortedScores: ArrayLike<number>): Quantiles {
  const last = sortedScores.length - 1;
  const ranks: number[] = [];
  for (let rank = last; rank > 0;) {
    ranks.push(rank);
    rank -= Math.max(1, Math.floor(Math.min(TAIL_STEP * (last - rank), WIDEST_STEP * last)));
  }
  const rising = [0, ...ranks.reverse()];
  return { shares: rising.map((rank) => rank / last), scores: rising.map((rank) => sortedScores[rank]) };
}

/** From 0 to 100: the inverse of NumPy's `percentile`. A score that many share gets the lowest of their percentiles. */
export function findPercentile({ shares, scores }: Quantiles, score: number): number {
  const below = scores.findLastIndex((one) => one < score);
  if (below < 0) return 0;
  if (below === scores.length - 1) return 100;
  const part = (score - scores[below]) / (scores[below + 1] - scores[below]);
  return 100 * (shares[below] + part * (shares[below + 1] - shares[below]));
}

/**
 * As many scores as the rate allows lie above it, or fewer where they tie. It is midway between two scores, so that
 * another device's rounding does not carry a trace across it.
 */
export function findThreshold(sortedScores: Float64Array, rate: number): number {
  // 0.29 × 100 is just under 29.
  const allowed = Math.floor(rate * sortedScores.length + 1e-9);
  const highestKept = sortedScores[sortedScores.length - 1 - allowed];
  return (highestKept + (sortedScores.find((score) => score > highestKept) ?? highestKept)) / 2;
}
