import { Command } from "commander";
import { counted, showOnOneLine } from "../../../protocol/wording";
import { addVotes, describeAdded, sendVotes } from "../../../review/vote-bundle";
import { approveIfForced, type ForceOptions, forceOption } from "../../force-option";
import { print, printJson, problem } from "../../terminal";
import { type TraceOptions, withFileOptions } from "../../trace-options";
import { gatherSources } from "./sources";

export const sendCommand = new Command("send")
  .description("write a rater's votes, and the review that they belong to, as one file")
  .argument("<file>", "the dataset")
  .requiredOption("--rater <name>", "whose votes")
  .requiredOption("--out <file>", "NAME.votes.json")
  .addOption(forceOption())
  .action(async (file: string, options: ForceOptions & { rater: string; out: string }) => {
    const { rater, out } = options;
    const { traces, problems } = await sendVotes(file, { rater }, out, approveIfForced(options));
    problems.forEach(problem);
    print(showOnOneLine(`Wrote the votes on ${counted(traces, "trace")} to ${out}.`));
  });

export const addCommand = withFileOptions(new Command("add"))
  .description("add the votes that others have sent")
  .argument("<votes...>", 'files from "review send", or raters\' logs')
  .action(async (file: string, bundles: string[], options: TraceOptions) => {
    const { dataset } = await gatherSources(file, options);
    for (const bundle of bundles) {
      const added = await addVotes(dataset, bundle);
      added.problems.forEach(problem);
      if (options.json) printJson({ file: bundle, ...added });
      else print(showOnOneLine(`${bundle}: ${describeAdded(added)}`));
    }
  });
