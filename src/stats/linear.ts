import { dotRow, type Matrix, meanRow } from "./matrix";
import { attend } from "./softmax";
import { range } from "./summary";
import { computeNorm, dot } from "./vector";

/** w·x + b, on inputs as they come. */
export interface Linear {
  readonly weights: Float64Array;
  readonly bias: number;
  /** Where it is set, the rows of a run count by the softmax of query·x, and not evenly. */
  readonly query?: Float64Array;
}

/** One label for one row, or for a sequence of rows of which any may be the evidence. */
export interface Example {
  readonly input: Matrix;
  readonly positive: boolean;
}

/** The mean score of each run of `span` rows. Fewer rows than that make one run. */
export function runScores(input: Matrix, { weights, bias, query }: Linear, span: number): number[] {
  const length = Math.min(span, input.rows);
  if (query) return attendToRuns(input, { weights, bias, query }, length).runs;
  const [rows, runs]: number[][] = [[], []];
  for (let row = 0, total = 0; row < input.rows; row++) {
    rows.push(dotRow(input, row, weights));
    total += rows[row] - (row >= length ? rows[row - length] : 0);
    if (row >= length - 1) runs.push(total / length + bias);
  }
  return runs;
}

/** Each row's score and logit, and the score of each run of `length` rows. */
export function attendToRuns(input: Matrix, { weights, bias, query }: Required<Linear>, length: number) {
  const [scores, logits]: number[][] = [[], []];
  for (let row = 0; row < input.rows; row++) {
    scores.push(dotRow(input, row, weights) + bias);
    logits.push(dotRow(input, row, query));
  }
  const runs = range(input.rows - length + 1).map((start) =>
    attend(scores.slice(start, start + length), logits.slice(start, start + length)),
  );
  return { scores, logits, runs };
}

/** The best run's score, which for one row is that row's. */
export function scoreLinear(input: Matrix, linear: Linear, span: number): number {
  return runScores(input, linear, span).reduce((best, score) => Math.max(best, score));
}

export function classMeans(examples: readonly Example[]): { positive: Float64Array; negative: Float64Array } {
  const of = (positive: boolean) =>
    meanRow(
      examples.filter((example) => example.positive === positive).map(({ input }) => input),
      examples[0].input.width,
    );
  return { positive: of(true), negative: of(false) };
}

/** Of unit norm, and 0 halfway between the classes' means. All zeros where the means are the same. */
export function differenceOfMeans(examples: readonly Example[]): Linear {
  const { positive, negative } = classMeans(examples);
  const difference = positive.map((value, column) => value - negative[column]);
  const length = computeNorm(difference) || 1;
  const weights = difference.map((value) => value / length);
  return { weights, bias: -(dot(weights, positive) + dot(weights, negative)) / 2 };
}
