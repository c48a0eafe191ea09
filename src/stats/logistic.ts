import { attendToRuns, type Example, type Linear, runScores } from "./linear";
import { addRow, deviations, dotRow, meanRow } from "./matrix";
import { minimise, type Objective, type Step, type Stopping } from "./minimise";
import { softmax } from "./softmax";
import { range, sum } from "./summary";
import { dot } from "./vector";

export const PENALTIES = ["l2", "l1"] as const;

export interface LogisticOptions extends Stopping {
  /** By default, `l2`. */
  readonly penalty?: (typeof PENALTIES)[number];
  /** `standard` is scikit-learn's StandardScaler. The result has it folded in. */
  readonly scaling: "standard" | "none";
  /** How many rows in a row are scored together, in an example of several. */
  readonly span: number;
  /** Learns a query with the weights, from 0 and under the same penalty. */
  readonly attends?: boolean;
}

/** A spread that is this small beside the mean is what rounding to fp32 leaves of a constant. */
const CONSTANT_SPREAD = 1e-6;
/** A row that would change the gradient by less than this share of itself is not worth the time. */
const NEGLIGIBLE_SLOPE = 1e-9;

/**
 * Logistic regression, which minimises scikit-learn's C × Σ loss + ‖w‖² / 2, or + ‖w‖₁, with a free intercept.
 * An example of several rows has the mean loss of its runs, weighted by the softmax of their scores.
 * @param cs Each fit starts from the one before, so rising values are fastest.
 * @returns A fit for each C.
 */
export function fitLogistic(examples: readonly Example[], cs: readonly number[], options: LogisticOptions): Linear[] {
  const inputs = examples.map(({ input }) => input);
  const { width } = inputs[0];
  // Centring changes no fit, as the intercept is free, and it makes the search shorter.
  const means = meanRow(inputs, width);
  const gains =
    options.scaling === "none"
      ? new Float64Array(width).fill(1)
      : deviations(inputs, means).map((spread, at) =>
          spread > CONSTANT_SPREAD * Math.abs(means[at]) ? 1 / spread : 0,
        );

  const { attends, span } = options;
  const isConvex = !attends && inputs.every(({ rows }) => rows === 1);
  const inFours = isConvex && inputs.every(({ sparse }) => !sparse) ? examples.length - (examples.length % 4) : 0;
  const parts = [
    ...range(inFours / 4).map((four) => examples.slice(4 * four, 4 * four + 4)),
    ...examples.slice(inFours).map((example) => [example]),
  ];

  /** A point holds the weights of the scaled inputs, the intercept, and any query. The inputs are never scaled themselves. */
  const linearAt = (point: Float64Array): Linear => {
    const weights = new Float64Array(width);
    for (let at = 0; at < width; at++) weights[at] = point[at] * gains[at];
    const linear = { weights, bias: point[width] - dot(weights, means) };
    return attends ? { ...linear, query: gains.map((gain, at) => point[width + 1 + at] * gain) } : linear;
  };
  const buildObjective =
    (c: number): Objective =>
    (point, gradient) => {
      const linear = linearAt(point);
      let [loss, biasSlope] = [0, 0];
      gradient.fill(0);
      const { query } = linear;
      for (const part of parts) {
        const own = query
          ? lossOfAttendedRuns(part[0], { ...linear, query }, gradient, span)
          : part.length === 4
            ? lossOfFourRows(part, linear, gradient)
            : part[0].input.rows === 1
              ? lossOfRow(part[0], linear, gradient)
              : lossOfRuns(part[0], linear, gradient, span);
        loss += own.loss;
        biasSlope += own.biasSlope;
      }
      for (let at = 0; at < width; at++) {
        loss += (point[at] * point[at]) / (2 * c);
        gradient[at] = ((gradient[at] - biasSlope * means[at]) * gains[at] + point[at] / c) / examples.length;
      }
      // A shift of every logit changes nothing, so the query needs no centring.
      for (let at = width + 1; at < point.length; at++) {
        loss += (point[at] * point[at]) / (2 * c);
        gradient[at] = (gradient[at] * gains[at - width - 1] + point[at] / c) / examples.length;
      }
      gradient[width] = biasSlope / examples.length;
      return loss / examples.length;
    };

  let point: Float64Array = new Float64Array(width + 1 + (attends ? width : 0));
  let history: Step[] = [];
  return cs.map((c, index) => {
    if (options.penalty === "l1") {
      const l1 = point.map((_, at) => (at === width ? 0 : 1 / (c * examples.length)));
      return linearAt((point = minimise(buildObjective(Infinity), point, { ...options, l1 })));
    }
    const shift = (1 / c - 1 / cs[Math.max(index - 1, 0)]) / examples.length;
    history = isConvex ? underOtherPenalty(history, shift) : [];
    return linearAt((point = minimise(buildObjective(c), point, options, history)));
  });
}

/** Under another C, only the weights' own curvature shifts, so what one search has learnt serves the next. */
function underOtherPenalty(history: readonly Step[], shift: number): Step[] {
  return history.flatMap(({ move, change: old }) => {
    const change = old.map((value, at) => (at < old.length - 1 ? value + shift * move[at] : value));
    const curvature = dot(move, change);
    return curvature > 0 ? [{ move, change, curvature }] : [];
  });
}

/** Like {@link lossOfRow} for four dense rows. Sharing each weight's load and store among them is faster. */
function lossOfFourRows(four: readonly Example[], { weights, bias }: Linear, gradient: Float64Array) {
  const [p, q, r, s] = [four[0].input.values, four[1].input.values, four[2].input.values, four[3].input.values];
  const { length } = weights;
  let a = bias,
    b = bias,
    c = bias,
    d = bias;
  for (let at = 0; at < length; at++) {
    const weight = weights[at];
    a += p[at] * weight;
    b += q[at] * weight;
    c += r[at] * weight;
    d += s[at] * weight;
  }
  const losses = [a, b, c, d].map((score, row) => lossAt(score, four[row].positive));
  const [e, f, g, h] = [losses[0].biasSlope, losses[1].biasSlope, losses[2].biasSlope, losses[3].biasSlope];
  for (let at = 0; at < length; at++) gradient[at] += e * p[at] + f * q[at] + (g * r[at] + h * s[at]);
  return { loss: losses[0].loss + losses[1].loss + losses[2].loss + losses[3].loss, biasSlope: e + f + g + h };
}

function lossAt(score: number, positive: boolean) {
  const sign = positive ? -1 : 1;
  return { loss: softplus(sign * score), biasSlope: sign / (1 + Math.exp(-sign * score)) };
}

/** Adds the loss's slope by each weight to `gradient`. */
function lossOfRow({ input, positive }: Example, { weights, bias }: Linear, gradient: Float64Array) {
  const own = lossAt(dotRow(input, 0, weights) + bias, positive);
  addRow(input, 0, own.biasSlope, gradient);
  return own;
}

/** Likewise. For one row it gives the same, far more slowly. */
function lossOfRuns({ input, positive }: Example, linear: Linear, gradient: Float64Array, span: number) {
  const { loss, slopes } = weighRuns(runScores(input, linear, span), positive);
  const length = Math.min(span, input.rows);
  for (let row = 0, slope = 0; row < input.rows; row++) {
    slope += (row < slopes.length ? slopes[row] : 0) - (row >= length ? slopes[row - length] : 0);
    if (Math.abs(slope) > NEGLIGIBLE_SLOPE) addRow(input, row, slope / length, gradient);
  }
  return { loss, biasSlope: sum(slopes) };
}

/** Likewise. The query's slopes go after those of the weights and the intercept. */
function lossOfAttendedRuns(
  { input, positive }: Example,
  linear: Required<Linear>,
  gradient: Float64Array,
  span: number,
) {
  const length = Math.min(span, input.rows);
  const { scores, logits, runs } = attendToRuns(input, linear, length);
  const { loss, slopes } = weighRuns(runs, positive);
  const [byScore, byLogit] = [new Float64Array(input.rows), new Float64Array(input.rows)];
  slopes.forEach((slope, start) => {
    softmax(logits.slice(start, start + length)).forEach((share, at) => {
      byScore[start + at] += slope * share;
      byLogit[start + at] += slope * share * (scores[start + at] - runs[start]);
    });
  });
  const ofQuery = gradient.subarray(input.width + 1);
  for (let row = 0; row < input.rows; row++) {
    if (Math.abs(byScore[row]) > NEGLIGIBLE_SLOPE) addRow(input, row, byScore[row], gradient);
    if (Math.abs(byLogit[row]) > NEGLIGIBLE_SLOPE) addRow(input, row, byLogit[row], ofQuery);
  }
  return { loss, biasSlope: sum(slopes) };
}

/** The runs' losses, weighted by the softmax of their scores, and its slope by each score. */
function weighRuns(scores: readonly number[], positive: boolean) {
  const shares = softmax(scores);
  const owns = scores.map((score) => lossAt(score, positive));
  const loss = sum(owns.map((own, run) => shares[run] * own.loss));
  return { loss, slopes: owns.map((own, run) => shares[run] * (own.biasSlope + own.loss - loss)) };
}

/** log(1 + eˣ), without overflow. */
function softplus(value: number): number {
  return Math.max(value, 0) + Math.log1p(Math.exp(-Math.abs(value)));
}
