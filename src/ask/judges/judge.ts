import { formatQuantity } from "../../protocol/wording";
import { indexOfLargest, sum } from "../../stats/summary";
import { SCORED_ROLES, type Trace, type Turn } from "../../traces/trace";
import type { Choice, Respondent } from "../respondent";
import type { Run } from "../runs/run";
import { buildJudgeQuestion, type Rubric } from "./rubric";
import { SCALES } from "./scales";

/** What a judge says of a trace. Where its answer could not be parsed, the figures are null. */
export interface Judgement extends Choice {
  /** The expected value under the answers' probabilities: from 0 to 1 for yes or no, and else from 1 to 5. */
  readonly score: number | null;
  readonly likeliest: number | null;
  /** Whether the likeliest answer is yes, or 4 or 5. */
  readonly prediction: boolean | null;
}

export const UNJUDGED: Judgement = { score: null, likeliest: null, prediction: null, probabilities: null };

export async function judge(respondent: Respondent, rubric: Rubric, turns: readonly Turn[]): Promise<Judgement> {
  if (rubric.template.includes("{response}") && !turns.some(({ role }) => SCORED_ROLES.includes(role)))
    return { ...UNJUDGED, problem: "The trace has no reply, which the rubric asks about." };
  const choice = await respondent.choose(buildJudgeQuestion(turns, rubric));
  const { probabilities } = choice;
  if (!probabilities) return { ...UNJUDGED, ...choice };
  const { values, firstPositive } = SCALES[rubric.scale];
  const likeliest = values[indexOfLargest(probabilities)];
  const score = sum(values.map((value, at) => value * probabilities[at]));
  return { score, likeliest, prediction: likeliest >= firstPositive, ...choice };
}

export function judgeAll(
  run: Run,
  respondent: Respondent,
  rubric: Rubric,
  traces: readonly Trace[],
): Promise<Judgement[]> {
  return run.map(`Judging ${formatQuantity(traces.length, "trace")}`, respondent, traces, (model, { turns }) =>
    judge(model, rubric, turns),
  );
}
