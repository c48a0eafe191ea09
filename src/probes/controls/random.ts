import { scoreLinear } from "../../stats/linear";
import type { Matrix } from "../../stats/matrix";
import { Random } from "../../stats/random";
import { range } from "../../stats/summary";
import { type InputRule, getPoolingSpan } from "../inputs";

const DIRECTIONS = 32;

/** Returns a function that scores a trace's input along each of some random directions, under the probe's pooling. */
export function randomScorer(rule: InputRule, seed: number): (input: Matrix) => number[] {
  const random = new Random(seed);
  const directions = range(DIRECTIONS).map(() => new Float64Array(rule.width).map(() => random.normal()));
  return (input) => directions.map((weights) => scoreLinear(input, { weights, bias: 0 }, getPoolingSpan(rule)));
}
