/**
 * Which of many sparse columns go with a label, beyond what one covariate explains, and beyond what the best of so many
 * would show by chance. The p-values are Westfall and Young's single-step max-T, from permutations of the labels.
 */
import type { Example } from "./linear";
import { addRow, type Matrix, meanRow, sparseRow } from "./matrix";
import type { Random } from "./random";
import { groupBy, mean, range } from "./summary";
import { addScaled, computeNorm, dot } from "./vector";

export interface Observation extends Example {
  readonly group: number;
  readonly covariate: number;
}

export interface Separation {
  /** The partial correlation with the label, given the strata and the covariate. */
  readonly correlation: number;
  /** How often, under permuted labels, any column at all has a correlation of this size. */
  readonly p: number;
}

type Unit = Omit<Observation, "group">;

export const PERMUTATIONS = 999;
const UNITS_IN_A_STRATUM = 10;
/** What is left of a sum of squares, as a share of it, is rounding below this. */
const ROUNDING = 1e-9;

/** One for each column. A column that the strata and the covariate explain whole has no correlation. */
export function computeSeparations(
  observations: readonly Observation[],
  random: Random,
  step?: () => void,
): Separation[] {
  const strata = buildStrata(observations, random);
  const correlate = correlator(strata);
  const labels = strata.map((units) => units.map(({ positive }) => Number(positive)));
  const largest = range(PERMUTATIONS).map(() => {
    step?.();
    const correlations = correlate(labels.map((some) => random.shuffled(some)));
    return correlations.reduce((most, correlation) => Math.max(most, Math.abs(correlation)), 0);
  });
  return Array.from(correlate(labels), (correlation) => {
    const asLarge = largest.filter((most) => most >= Math.abs(correlation) - ROUNDING).length;
    return { correlation, p: (1 + asLarge) / (1 + PERMUTATIONS) };
  });
}

/**
 * Labels are exchanged only inside a stratum. A group counts once for each label that it has, as its mean, so copies
 * add no evidence. A group with both labels is a stratum. The others go with their neighbours in the covariate.
 */
function buildStrata(observations: readonly Observation[], random: Random): Unit[][] {
  const groups = [...groupBy(observations, ({ group }) => group).values()].map((members) =>
    [...groupBy(members, ({ positive }) => positive).values()].map(buildUnit),
  );
  // Ties fall at random. In the order of a file that is sorted by label, each stratum would get one label.
  const lone = random
    .shuffled(groups.flatMap((units) => (units.length === 1 ? units : [])))
    .sort((a, b) => a.covariate - b.covariate);
  const count = Math.max(1, Math.round(lone.length / UNITS_IN_A_STRATUM));
  const neighbours = groupBy(lone.keys(), (rank) => Math.floor((rank * count) / lone.length));
  return [
    ...groups.filter((units) => units.length > 1),
    ...[...neighbours.values()].map((ranks) => ranks.map((rank) => lone[rank])),
  ];
}

function buildUnit(members: readonly Observation[]): Unit {
  const [first] = members;
  if (members.length === 1) return first;
  const { width } = first.input;
  const means = meanRow(
    members.map(({ input }) => input),
    width,
  );
  const columns = range(width).filter((column) => means[column] !== 0);
  const values = columns.map((column) => means[column]);
  const covariate = mean(members.map((member) => member.covariate));
  return { input: sparseRow(width, columns, values), positive: first.positive, covariate };
}

/** Only the labels are made dense and adjusted. That is enough for the product, and the columns' spreads have a formula. */
function correlator(strata: readonly Unit[][]): (labels: readonly number[][]) => Float64Array {
  const inputs = strata.flat().map(({ input }) => input);
  const covariates = unitLength(centred(strata.map((units) => units.map(({ covariate }) => covariate))));
  const squares = weightedSum(inputs.map((input) => ({ ...input, values: input.values.map((value) => value ** 2) })));
  const explained = weightedSum(inputs, covariates).map((product) => product ** 2);
  for (const units of strata)
    weightedSum(units.map(({ input }) => input)).forEach(
      (sum, column) => (explained[column] += sum ** 2 / units.length),
    );
  const spreads = squares.map((square, column) => {
    const left = square - explained[column];
    // The squares were rounded to 32 bits.
    return left > 1e-6 * square ? Math.sqrt(left) : Infinity;
  });
  return (labels) => {
    const contrast = centred(labels);
    addScaled(contrast, -dot(contrast, covariates), covariates);
    return weightedSum(inputs, unitLength(contrast)).map((product, column) => product / spreads[column]);
  };
}

function centred(strata: readonly number[][]): Float64Array {
  return Float64Array.from(
    strata.flatMap((values) => {
      const middle = mean(values);
      return values.map((value) => value - middle);
    }),
  );
}

/** Zeros, where nothing is left of the vector. */
function unitLength(vector: Float64Array): Float64Array {
  const length = computeNorm(vector);
  return vector.map((value) => (length > ROUNDING ? value / length : 0));
}

function weightedSum(rows: readonly Matrix[], weights?: Float64Array): Float64Array {
  const total = new Float64Array(rows[0].width);
  rows.forEach((row, at) => addRow(row, 0, weights?.[at] ?? 1, total));
  return total;
}
