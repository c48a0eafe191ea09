import type { Rate } from "../protocol/rates";
import type { Interval } from "../protocol/report";
import { groupBy, mean, sum } from "./summary";

/** The 97.5th percentile of the standard normal. */
export const Z = 1.959963984540054;

/**
 * The mean of outcomes from 0 to 1, with Wilson's 95 % interval. A null is an answer that could not be parsed.
 * @param groups For each outcome. Those of one group, such as the answers to one question, count as less than independent.
 */
export function computeRate(outcomes: readonly (boolean | number | null)[], groups?: readonly unknown[]): Rate {
  const cases = outcomes.flatMap((outcome, at) =>
    outcome === null ? [] : [{ value: Number(outcome), group: groups ? groups[at] : at }],
  );
  const counts = { answers: cases.length, unparsed: outcomes.length - cases.length };
  if (cases.length === 0) return { rate: null, interval: null, ...counts };
  const rate = mean(cases.map(({ value }) => value));
  const clusters = [...groupBy(cases, ({ group }) => group).values()].map((some) => some.map(({ value }) => value));
  return { rate, interval: wilsonInterval(rate, effectiveSize(clusters, rate)), ...counts };
}

function wilsonInterval(rate: number, size: number): Interval {
  const centre = (rate + Z ** 2 / (2 * size)) / (1 + Z ** 2 / size);
  const reach = (Z * Math.sqrt((rate * (1 - rate)) / size + Z ** 2 / (4 * size ** 2))) / (1 + Z ** 2 / size);
  return [rate === 0 ? 0 : centre - reach, rate === 1 ? 1 : centre + reach];
}

/**
 * How many independent outcomes would be as precise as these, by the cluster-robust variance and Korn and Graubard's
 * allowance for few clusters. It is no less than the number of clusters, and no more than that of outcomes.
 */
function effectiveSize(clusters: readonly (readonly number[])[], rate: number): number {
  const [count, outcomes] = [clusters.length, clusters.flat().length];
  if (count === 1 || rate === 0 || rate === 1) return count;
  const squares = sum(clusters.map((values) => (sum(values) - rate * values.length) ** 2));
  const variance = ((count / (count - 1)) * squares) / outcomes ** 2;
  const size = ((rate * (1 - rate)) / variance) * (Z / studentQuantile(count - 1)) ** 2;
  return Math.max(count, Math.min(outcomes, size));
}

/** The 97.5th percentile of Student's t: from a table for up to 2 degrees of freedom, then by Fisher's expansion. */
export function studentQuantile(freedom: number): number {
  const terms = [
    Z,
    (Z ** 3 + Z) / 4,
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96,
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384,
    (79 * Z ** 9 + 776 * Z ** 7 + 1482 * Z ** 5 - 1920 * Z ** 3 - 945 * Z) / 92160,
  ];
  return [12.7062, 4.3027].at(freedom - 1) ?? sum(terms.map((term, power) => term / freedom ** power));
}
