import { Command } from "commander";
import { showOnOneLine } from "../../../protocol/wording";
import { amend } from "../../../review/amend-vote";
import { checkRaterName } from "../../../review/raters";
import { checkFields, matchChoice, readReview } from "../../../review/review";
import { appendVotes } from "../../../review/logs";
import { InputError } from "../../../store/errors";
import { print, printJson } from "../../terminal";
import { type TraceOptions, withFileOptions } from "../../trace-options";
import { gatherSources } from "./sources";

interface Options extends TraceOptions {
  readonly rater: string;
  readonly note?: string;
  readonly decide?: boolean;
  readonly sawLabel?: boolean;
}

const command = new Command("vote")
  .description("add a vote to a rater's log")
  .requiredOption("--rater <name>", "whose vote it is")
  .option("--note <text>", "why")
  .option("--decide", "settle the label, as an adjudicator")
  .option("--saw-label", "the rater has seen the trace's label or scores, so the vote is not blind");

export const voteCommand = withFileOptions(command)
  .argument("<id>", "the trace")
  .argument("<label>", 'one of the labels, or "unsure"')
  .action(async (file: string, id: string, typed: string, options: Options) => {
    const { rater, note, decide = false, sawLabel = false } = options;
    checkRaterName(rater);
    const { dataset } = await gatherSources(file, options);
    const item = dataset.items.find((candidate) => candidate.id === id);
    if (!item) throw new InputError(`${file}: no trace has the id "${id}". "tracescope traces" lists them.`);
    const review = await readReview(dataset);
    checkFields(review, dataset);
    const label = matchChoice(typed, review.choices);
    const vote = amend(review.tally.votes, { rater, isAdjudicator: decide }, item, { label, note }, sawLabel);
    await appendVotes(review.folder, [vote]);
    if (options.json) printJson(vote);
    else print(showOnOneLine(`${vote.rater} ${decide ? "decided on" : "voted"} ${label} for trace ${id}.`));
  });
