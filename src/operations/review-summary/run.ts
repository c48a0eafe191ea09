import { summariseReview as summarise } from "../../review/summary";
import { defineOperation } from "../operation";
import { askProbes, openDataset } from "../shared/review";
import { spec } from "./spec";
import { view } from "./view";

export const summariseReview = defineOperation(spec, view, async (session, input, task) => {
  const traces = await openDataset(session, input, task);
  const [{ source, index }, { predictions, raters }] = [traces, input];
  const probes = await askProbes(session, traces, input, task);
  const summary = await summarise({ source, index, predictions, raters, probes }, task);
  for (const problem of summary.problems) task.onProblem(problem);
  return summary;
});
