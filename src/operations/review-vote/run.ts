import { amend } from "../../review/amend-vote";
import { appendVotes } from "../../review/logs";
import { checkRaterName } from "../../review/raters";
import { checkFields, matchChoice, readReview } from "../../review/review";
import { InputError } from "../../store/errors";
import { defineOperation } from "../operation";
import { gatherDataset } from "../shared/review";
import { spec } from "./spec";
import { view } from "./view";

export const vote = defineOperation(spec, view, async (session, input, task) => {
  const { file, id, rater, note, decide: isAdjudicator = false, sawLabel = false } = input;
  checkRaterName(rater);
  const { dataset } = await gatherDataset(session, input, task);
  const item = dataset.items.find((candidate) => candidate.id === id);
  if (!item) throw new InputError(`${file}: no trace has the id "${id}". "tracescope traces" lists them.`);
  const review = await readReview(dataset);
  checkFields(review, dataset);
  const label = matchChoice(input.label, review.choices);
  const line = amend(review.tally.votes, { rater, isAdjudicator }, item, { label, note }, sawLabel);
  await appendVotes(review.folder, [line]);
  return line;
});
