/** Means and paired differences, with 95 % intervals. A null is an answer that could not be parsed. */
import type { Average, Rise } from "../protocol/rates";
import type { Interval } from "../protocol/report";
import { computeRate, studentQuantile } from "./rates";
import { groupBy, mean, sum } from "./summary";

/** With Student's interval, kept inside the scale. Where the values are all equal that has no width, and Wilson's stands in. */
export function computeAverage(given: readonly (number | null)[], [least, most]: Interval): Average {
  const values = given.filter((value) => value !== null);
  const counts = { answers: values.length, unparsed: given.length - values.length };
  if (values.length === 0) return { mean: null, interval: null, ...counts };
  const centre = mean(values);
  if (values.every((value) => value === values[0])) {
    const [low, high] = computeRate(values.map((value) => (value - least) / (most - least))).interval ?? [0, 1];
    return { mean: centre, interval: [least + low * (most - least), least + high * (most - least)], ...counts };
  }
  const freedom = values.length - 1;
  const reach =
    studentQuantile(freedom) * Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / freedom / values.length);
  return { mean: centre, interval: [Math.max(least, centre - reach), Math.min(most, centre + reach)], ...counts };
}

/**
 * The mean of independent means, whose uncertainties add in quadrature. Undefined where one is, as the rest would not
 * compare.
 */
export function combineAverages(parts: readonly Average[]): Average {
  const counts = { answers: sum(parts.map((part) => part.answers)), unparsed: sum(parts.map((part) => part.unparsed)) };
  const known = parts.flatMap(({ mean: value, interval }) =>
    value === null || !interval ? [] : [{ value, interval }],
  );
  if (known.length < parts.length) return { mean: null, interval: null, ...counts };
  const centre = mean(known.map(({ value }) => value));
  const reach = (side: 0 | 1) =>
    Math.hypot(...known.map(({ value, interval }) => interval[side] - value)) / known.length;
  return { mean: centre, interval: [centre - reach(0), centre + reach(1)], ...counts };
}

/**
 * One rate minus another on the same questions, by Newcombe's square-and-add of the two Wilson intervals with his
 * continuity correction to their correlation. Unlike a bootstrap, it has a width when no question differs.
 * @param groups For each pair of outcomes, as in {@link computeRate}. A pair counts where both were parsed.
 */
export function computeRise(
  outcomes: readonly (boolean | number | null)[],
  baseline: readonly (boolean | number | null)[],
  groups?: readonly unknown[],
): Rise | null {
  const pairs = outcomes.flatMap((outcome, at) =>
    outcome === null || baseline[at] === null
      ? []
      : [{ values: [Number(outcome), Number(baseline[at])], group: groups ? groups[at] : at }],
  );
  const clusters = [...groupBy(pairs, ({ group }) => group).values()];
  const [first, second] = [0, 1].map((side) => {
    const { rate, interval } = computeRate(
      pairs.map(({ values }) => values[side]),
      pairs.map(({ group }) => group),
    );
    if (rate === null || !interval) return undefined;
    const residuals = clusters.map((cluster) => mean(cluster.map(({ values }) => values[side])) - rate);
    return { rate, below: rate - interval[0], above: interval[1] - rate, residuals };
  });
  if (!first || !second) return null;
  const products = sum(first.residuals.map((residual, at) => residual * second.residuals[at]));
  const spread = Math.sqrt(sum(first.residuals.map((r) => r ** 2)) * sum(second.residuals.map((r) => r ** 2)));
  const correlation = spread === 0 ? 0 : (products > 0 ? Math.max(0, products - 0.5) : products) / spread;
  const reach = (a: number, b: number) => Math.sqrt(a ** 2 + b ** 2 - 2 * correlation * a * b);
  const difference = first.rate - second.rate;
  return {
    difference,
    interval: [difference - reach(first.below, second.above), difference + reach(first.above, second.below)],
  };
}
