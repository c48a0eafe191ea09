/** What a scan keeps of a reading: a few numbers, and no text. */
import * as z from "zod";
import { Curve, type Point } from "../../probes/curve";
import { findDecidingTokens } from "../../probes/explain/deciding";
import { WINDOW_TOKENS } from "../../probes/pooling";
import { groupBy, mean } from "../../stats/summary";
import type { TraceAnalysis } from "../trace-analysis";

export const findingSchema = z.object({
  score: z.number().nullable(),
  /** Of the tokens that raise the score most. A pooled dump has none. */
  place: z.object({ turn: z.int(), start: z.int(), end: z.int() }).optional(),
  /** Each scored turn's index, with the score of its tokens alone. */
  turns: z.array(z.tuple([z.int(), z.number()])),
});

export type Finding = z.output<typeof findingSchema>;
export type PassagePlace = NonNullable<Finding["place"]>;

/** For the one probe that a trace was read with. */
export function buildFinding(analysis: TraceAnalysis): Finding {
  const [curve] = analysis.curves;
  const { score } = curve;
  if (score === null || analysis.input.isPooled) return { score, turns: [] };
  const byTurn = groupBy(curve.points, ({ turn }) => turn);
  const scoreAlone = (points: readonly Point[]) => {
    const alone = new Curve(curve.probe);
    for (const { position, turn } of points) alone.add(position, analysis.rows[position], turn);
    return alone.score ?? score;
  };
  return {
    score,
    place: findStrongestRun(analysis, curve),
    turns: [...byTurn].map(([turn, points]) => [turn, byTurn.size > 1 ? scoreAlone(points) : score]),
  };
}

/** Among the tokens that decide the score, the 16 in a row of one turn that add most. */
function findStrongestRun({ rows, input }: TraceAnalysis, curve: Curve): PassagePlace | undefined {
  const deciding = findDecidingTokens(curve, rows);
  const points = deciding ? curve.points.slice(deciding.start, deciding.start + deciding.weights.length) : curve.points;
  // Against their own mean, so that a turn does not win by being short.
  const usual = deciding ? mean(points.map(({ contribution }) => contribution)) : 0;
  const tokens = points.flatMap(({ position, contribution }, at) => {
    const { place } = input.tokens[position];
    return place ? { ...place, adds: (deciding?.weights[at] ?? 1) * (contribution - usual) } : [];
  });
  let best: { sum: number; place?: PassagePlace } = { sum: -Infinity };
  for (const [turn, own] of groupBy(tokens, (token) => token.turn)) {
    const length = Math.min(WINDOW_TOKENS, own.length);
    let sum = 0;
    own.forEach(({ adds, span: { end } }, at) => {
      sum += adds - (at >= length ? own[at - length].adds : 0);
      if (at >= length - 1 && sum > best.sum)
        best = { sum, place: { turn, start: own[at - length + 1].span.start, end } };
    });
  }
  return best.place;
}
