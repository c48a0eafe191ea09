import { saveExport } from "../../review/export/save";
import { defineOperation } from "../operation";
import { openDataset } from "../shared/review";
import { spec } from "./spec";
import { view } from "./view";

export const exportReview = defineOperation(spec, view, async (session, input, task) => {
  const { source, index } = await openDataset(session, input, task);
  const exported = await saveExport({ source, index, out: input.out, approve: task.approveReplacement });
  for (const problem of exported.problems) task.onProblem(problem);
  for (const note of exported.notes) task.onInfo(note);
  return exported;
});
