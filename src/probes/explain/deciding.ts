/** Which tokens a score is made of. */
import type { Row } from "../../readings/rows";
import { softmax } from "../../stats/softmax";
import type { Curve } from "../curve";
import { adaptRow, listTurnRuns, tokenLogit, WINDOW_TOKENS } from "../pooling";
import type { Pooling } from "../probe-file";

/** A run of a curve's points. The score is the sum of their token scores times the weights, which add up to 1. */
export interface DecidingTokens {
  /** An index into the curve's points. */
  readonly start: number;
  readonly weights: readonly number[];
}

/** @param rows The reading's, by token position. */
type Finder = (curve: Curve, rows: readonly Row[]) => DecidingTokens;

const FINDERS: Record<Exclude<Pooling, "max">, Finder> = {
  mean: ({ points }) => weighEvenly(0, points.length),
  last: ({ points }) => weighEvenly(points.length - 1, 1),
  peak: (curve) => findBestRun(curve, 1),
  window: (curve) => findBestRun(curve, WINDOW_TOKENS),

  // The curve can pass its final value inside a turn, but at a turn's end it is the best of whole turns.
  turn({ points, score }) {
    const runs = listTurnRuns(points.map(({ turn }) => turn));
    const [start, end] = runs[runs.findIndex(([, after]) => points[after - 1].value === score)];
    return weighEvenly(start, end - start);
  },

  attention(curve, rows) {
    const { points, probe } = curve;
    const { start, weights } = findBestRun(curve, probe.window ?? WINDOW_TOKENS);
    const logits = weights.map((_, at) => tokenLogit(probe, adaptRow(probe, rows[points[start + at].position])));
    return { start, weights: softmax(logits) };
  },
};

/** For a curve that has a score. Undefined under `max`, which pools the inputs and not the tokens' scores. */
export function findDecidingTokens(curve: Curve, rows: readonly Row[]): DecidingTokens | undefined {
  const { pooling } = curve.probe;
  return pooling === "max" ? undefined : FINDERS[pooling](curve, rows);
}

function weighEvenly(start: number, length: number): DecidingTokens {
  return { start, weights: new Array<number>(length).fill(1 / length) };
}

/** The best run of so many tokens ends where the curve first has its final value. A shorter trace is one run. */
function findBestRun({ points, score }: Curve, tokens: number): DecidingTokens {
  const length = Math.min(tokens, points.length);
  const last = points.findIndex(({ value }, index) => index >= length - 1 && value === score);
  return weighEvenly(last - length + 1, length);
}
