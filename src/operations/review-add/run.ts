import { addBundle, type Added, describeAdded } from "../../review/vote-bundle";
import { defineOperation, type OperationTask } from "../operation";
import { gatherDataset } from "../shared/review";
import { paragraph, viewNothing } from "../shared/sections";
import { spec } from "./spec";

export const addVotes = defineOperation(
  spec,
  viewNothing,
  async (session, input, task: OperationTask<never, Added & { file: string }>) => {
    const { dataset } = await gatherDataset(session, input, task);
    for (const file of input.votes) {
      const added = await addBundle(dataset, file);
      for (const problem of added.problems) task.onProblem(problem);
      for (const note of added.notes) task.onNotice(`${file}: ${note}`);
      await task.emit({ file, ...added }, () => [paragraph(`${file}: ${describeAdded(added)}`)]);
    }
  },
);
