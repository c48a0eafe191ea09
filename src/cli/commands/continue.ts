import chalk from "chalk";
import { Command } from "commander";
import { continueFile, continueInput, describeFields, parseInput, type WrittenReply } from "../../api/front-end";
import { showControls, showOnOneLine } from "../../protocol/wording";
import { addFields, nameOption } from "../options";
import { withSession } from "../session";
import { drained, print, printJson } from "../terminal";

export const continueCommand = new Command("continue")
  .description("have the lens's model continue each trace, with or without steering")
  .option("--json", "print JSON, one object a line");

const values = addFields(continueCommand, describeFields(continueInput));

continueCommand.action(() => {
  const { json } = continueCommand.opts<{ json?: boolean }>();
  const input = parseInput({ input: continueInput }, values, nameOption);
  function printReplies(replies: readonly WrittenReply[]): Promise<void> {
    for (const { row, text, remark } of replies) {
      if (json) printJson(row);
      else
        print(
          `${chalk.bold(showOnOneLine(row.id))}\n${showControls(text)}\n${remark ? chalk.dim(`(${remark})\n`) : ""}`,
        );
    }
    return drained();
  }
  return withSession((session, signal) =>
    session.runTask({ signal, force: input.force }, (task) => continueFile(session, input, printReplies, task)),
  );
});
