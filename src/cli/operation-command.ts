/** An operation's command, made from its spec. */
import { Command, Option } from "commander";
import { describeFields, formatCsv, type Operation, runOperation } from "../api/front-end";
import { listNamedTables } from "../protocol/sections";
import { showControls } from "../protocol/wording";
import { addFields, nameOption } from "./options";
import { SectionPrinter, tellCaveats } from "./print-sections";
import { withSession } from "./session";
import { findSlurmShard } from "./slurm";
import { drained, print, printJson } from "./terminal";

export function createOperationCommand(operation: Operation): Command {
  const { command: words, summary, input, hasRows, csvTable } = operation.spec;
  const command = new Command(words.split(" ").at(-1)).description(summary);
  command.option("--json", hasRows ? "print JSON, one object a line" : "print one JSON object");
  if (csvTable) command.addOption(new Option("--csv", `print the ${csvTable} as CSV`).conflicts("json"));
  const values = addFields(command, describeFields(input));

  return command.action(async () => {
    const { json, csv } = command.opts<{ json?: boolean; csv?: boolean }>();
    if ("shard" in input.shape) values.shard ??= findSlurmShard(process.env);
    const printer = json || csv ? undefined : new SectionPrinter();
    const result = await withSession((session, signal) =>
      runOperation(session, operation, values, {
        signal,
        nameField: nameOption,
        onPartial: (soFar) => printer?.printSettled(operation.view(soFar).sections),
        async onRow(row, draw) {
          if (printer) printer.printRow(await draw());
          else printJson(row);
          await drained();
        },
      }),
    );
    const page = operation.view(result);
    const table = csv ? listNamedTables(page).find(({ name }) => name === csvTable) : undefined;
    if (table) print(showControls(formatCsv(table).trimEnd()));
    if (json && !hasRows) printJson(result);
    printer?.print(page.sections);
    tellCaveats(page.sections);
  });
}
