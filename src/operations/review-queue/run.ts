import { runJob } from "../../analysis/jobs/run-job";
import { defineOperation } from "../operation";
import { gatherDataset } from "../shared/review";
import { spec } from "./spec";
import { view } from "./view";

export const findDisputes = defineOperation(spec, view, async (session, input, task) => {
  const { problems, ...found } = await runJob("computeDisputes", await gatherDataset(session, input, task), task);
  for (const problem of problems) task.onProblem(problem);
  if (found.sources.length === 0)
    task.onInfo("There are no votes yet. Name a source with --predictions, --raters or --probe.");
  for (const { name, note } of found.sources) if (note) task.onInfo(`${name}: ${note}`);
  return found;
});
