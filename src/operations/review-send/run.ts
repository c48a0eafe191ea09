import { writeBundle } from "../../review/vote-bundle";
import { defineOperation } from "../operation";
import { spec } from "./spec";
import { view } from "./view";

export const sendVotes = defineOperation(spec, view, async (_, { file, rater, out }, task) => {
  const sent = await writeBundle(file, { rater }, out, task.approveReplacement);
  for (const problem of sent.problems) task.onProblem(problem);
  return sent;
});
