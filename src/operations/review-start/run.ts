import { runJob } from "../../analysis/jobs/run-job";
import { getReviewFolder } from "../../review/folder";
import { defineOperation } from "../operation";
import { gatherDataset } from "../shared/review";
import { spec } from "./spec";
import { view } from "./view";

export const startReview = defineOperation(spec, view, async (session, input, task) => {
  const { addLabels: addedLabels, agreeing, all: isWhole } = input;
  const gathered = await gatherDataset(session, input, task);
  const { queue, labels } = await runJob("startReview", { gathered, addedLabels, agreeing, isWhole });
  return { folder: getReviewFolder(input.file), labels, queue: queue.map(({ id }) => id) };
});
