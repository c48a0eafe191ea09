import { Command, InvalidArgumentError } from "commander";
import { runJob } from "../../../analysis/jobs/run-job";
import { counted, showOnOneLine } from "../../../protocol/wording";
import { DEFAULT_AGREEING, getReviewFolder } from "../../../review/folder";
import { WHOLE_SET_TRACES } from "../../../review/queue";
import { print, printJson } from "../../terminal";
import { wholeNumber, withFileOptions } from "../../trace-options";
import { commaSeparated, gatherSources, type SourceOptions, withSourceOptions } from "./sources";

interface Options extends SourceOptions {
  readonly addLabels?: string[];
  readonly agreeing: number;
  readonly all?: boolean;
}

function atLeastOne(value: string): number {
  if (wholeNumber(value) === 0) throw new InvalidArgumentError("It must be 1 or more.");
  return Number(value);
}

const command = new Command("start")
  .description("save a queue, the label choices and a guide for the whole team")
  .option("--add-labels <labels>", "more labels to vote for, separated by commas", commaSeparated)
  .option("--agreeing <n>", "how many raters a majority needs", atLeastOne, DEFAULT_AGREEING)
  .option("--all", `queue every trace even of a set over ${WHOLE_SET_TRACES}`);

export const startCommand = withSourceOptions(withFileOptions(command)).action(
  async (file: string, options: Options) => {
    const { addLabels: addedLabels, agreeing, all: isWhole } = options;
    const gathered = await gatherSources(file, options);
    const { queue, labels } = await runJob("startReview", { gathered, addedLabels, agreeing, isWhole });
    const folder = getReviewFolder(file);
    if (options.json) printJson({ folder, labels, queue: queue.map(({ id }) => id) });
    else
      print(
        showOnOneLine(`Queued ${counted(queue.length, "trace")} in ${folder}. The labels are ${labels.join(", ")}.`),
      );
  },
);
