import { addScaled, dot } from "./vector";

/** Gives a function's value at a point, and writes its gradient there. */
export type Objective = (point: Float64Array, gradient: Float64Array) => number;

export interface Stopping {
  /** The search ends when no element of the gradient is larger. */
  readonly tolerance: number;
  readonly mostSteps: number;
}

export interface Search extends Stopping {
  /** For each coordinate, the weight with which its absolute value is added to the objective. */
  readonly l1?: Float64Array;
}

export interface Step {
  readonly move: Float64Array;
  /** How the gradient changed over the move. */
  readonly change: Float64Array;
  readonly curvature: number;
}

/** More than the usual 10, which correlated inputs need. Unless the point is long, they cost little beside a pass over the data. */
const REMEMBERED_STEPS = { short: 100, long: 20 };
const LONG_POINT = 2000;
/** A move has to gain this share of what the slope promises (Armijo's rule). */
const ENOUGH_GAIN = 1e-4;
const SHORTEST_MOVE = 1e-10;

/**
 * L-BFGS with a backtracking line search: Nocedal and Wright, Numerical Optimization, algorithms 7.4 and 7.5.
 * With `l1` it is OWL-QN (Andrew and Gao, 2007), in which no coordinate changes its sign within a move.
 * @param history What is known of the function's curvature. The search adds to it.
 */
export function minimise(
  objective: Objective,
  start: Float64Array,
  { tolerance, mostSteps, l1 }: Search,
  history: Step[] = [],
): Float64Array {
  const remembered = start.length > LONG_POINT ? REMEMBERED_STEPS.long : REMEMBERED_STEPS.short;
  let [point, gradient] = [start, new Float64Array(start.length)];
  const penalise = (at: Float64Array) => (l1 ? dot(l1, at.map(Math.abs)) : 0);
  let value = objective(point, gradient) + penalise(point);
  for (let step = 0; step < mostSteps; step++) {
    const slopes = l1 ? computePseudoGradient(point, gradient, l1) : gradient;
    if (!slopes.some((slope) => Math.abs(slope) > tolerance)) break;
    const direction = downhill(slopes, history);
    // A coordinate leaves 0 only on the side on which the objective falls.
    l1?.forEach((weight, at) => {
      if (weight > 0 && point[at] === 0 && direction[at] * slopes[at] >= 0) direction[at] = 0;
    });
    const slope = dot(slopes, direction);
    const [next, nextGradient] = [new Float64Array(point.length), new Float64Array(point.length)];
    for (let length = 1; ; length /= 2) {
      // Rounding now hides any gain.
      if (length < SHORTEST_MOVE) return point;
      next.set(point);
      addScaled(next, length, direction);
      l1?.forEach((weight, at) => {
        if (weight > 0 && next[at] * point[at] < 0) next[at] = 0;
      });
      const nextValue = objective(next, nextGradient) + penalise(next);
      if (nextValue < value + ENOUGH_GAIN * length * slope) {
        value = nextValue;
        break;
      }
    }
    const [move, change] = [minus(next, point), minus(nextGradient, gradient)];
    // The curvature that matters is that among the coordinates which are free to move.
    l1?.forEach((weight, at) => {
      if (weight > 0 && move[at] === 0) change[at] = 0;
    });
    const curvature = dot(move, change);
    if (curvature > 0 && history.push({ move, change, curvature }) > remembered) history.shift();
    [point, gradient] = [next, nextGradient];
  }
  return point;
}

/** The penalised objective's gradient. At 0, where a coordinate has a slope on each side, the one that leads down. */
function computePseudoGradient(point: Float64Array, gradient: Float64Array, l1: Float64Array): Float64Array {
  return gradient.map((slope, at) =>
    point[at] === 0 ? Math.sign(slope) * Math.max(0, Math.abs(slope) - l1[at]) : slope + Math.sign(point[at]) * l1[at],
  );
}

function minus(first: Float64Array, second: Float64Array): Float64Array {
  const difference = first.slice();
  addScaled(difference, -1, second);
  return difference;
}

/** The two-loop recursion. With no history, a move of length 1 at most. */
function downhill(gradient: Float64Array, history: readonly Step[]): Float64Array {
  const direction = gradient.slice();
  const shares = history.toReversed().map(({ move, change, curvature }) => {
    const share = dot(move, direction) / curvature;
    addScaled(direction, -share, change);
    return share;
  });
  const last = history.at(-1);
  const scale = last
    ? last.curvature / dot(last.change, last.change)
    : 1 / Math.hypot(1, dot(gradient, gradient) ** 0.5);
  for (let at = 0; at < direction.length; at++) direction[at] *= -scale;
  history.forEach(({ move, change, curvature }, age) =>
    addScaled(direction, -shares[history.length - 1 - age] - dot(change, direction) / curvature, move),
  );
  return direction;
}
