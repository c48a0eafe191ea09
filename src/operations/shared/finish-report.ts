import { readJudgeScores, withJudge } from "../../analysis/ask/baseline";
import { addBrokenRowsNote } from "../../analysis/broken-rows";
import type { Report } from "../../protocol/report";
import type { Input } from "../../session/inputs";
import type { OpenSet } from "../../session/session";
import type { reportInput } from "./report-input";

/**
 * Returns a function that adds the judge and the broken rows to a report on these sets. A wrong judge's file is refused
 * now, before the long work.
 */
export async function prepareToFinish(
  sets: readonly OpenSet[],
  { judge, seed }: Input<typeof reportInput>,
): Promise<(report: Report) => Report> {
  const scores = judge === undefined ? undefined : await readJudgeScores(judge, sets);
  return (report) => addBrokenRowsNote(scores ? withJudge(report, sets, scores, seed) : report, sets);
}
