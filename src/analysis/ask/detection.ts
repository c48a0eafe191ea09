/** Rows of a table that compares a judge with other detectors. */
import type { Judgement } from "../../ask/judges/judge";
import type { Entry } from "../../probes/dataset";
import type { Estimate } from "../../protocol/report";
import { formatQuantity } from "../../protocol/wording";
import { estimateAuroc } from "../../stats/intervals";
import { mean } from "../../stats/summary";

/** How well one method separates the positives from the negatives. */
export interface Detection extends Estimate {
  readonly title: string;
  readonly accuracy: number | null;
  readonly description: string;
}

type Verdict = Pick<Judgement, "score" | "prediction">;

/** @param verdicts One for each entry. Those without a score are counted in the description. */
export function computeDetection(
  { title, description }: Pick<Detection, "title" | "description">,
  entries: readonly Pick<Entry, "positive" | "group">[],
  verdicts: readonly Verdict[],
  seed: number,
): Detection {
  const cases = entries.flatMap(({ positive, group }, at) => {
    const { score, prediction } = verdicts[at];
    return score === null ? [] : [{ positive, group, score, isRight: prediction === positive }];
  });
  const without = entries.length - cases.length;
  return {
    title,
    ...estimateAuroc(cases, seed),
    accuracy: cases.length > 0 ? mean(cases.map(({ isRight }) => Number(isRight))) : null,
    description: description + (without > 0 ? ` Without ${formatQuantity(without, "unparsed answer")}.` : ""),
  };
}
