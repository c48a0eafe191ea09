import { readJudgeScores, withJudge } from "../../../analysis/ask/baseline";
import type { AddJudge } from "../../../protocol/asking";
import { InputError } from "../../../store/errors";
import type { RequestHandlerFn } from "../context";

export const addJudge: RequestHandlerFn<typeof AddJudge> = async ({ results }, { id, file }) => {
  const entry = results.get(id);
  const scores = await readJudgeScores(file, entry.sets);
  if (entry.result.kind !== "report") throw new InputError("Only a probe's report can be set against a judge.");
  return (entry.result = { kind: "report", report: withJudge(entry.result.report, entry.sets, scores) });
};
