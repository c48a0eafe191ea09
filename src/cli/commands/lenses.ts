import chalk from "chalk";
import { Command } from "commander";
import { listLenses } from "../../analysis/lens-list";
import { showOnOneLine } from "../../protocol/wording";
import { print, printJson } from "../terminal";

export const lensesCommand = new Command("lenses")
  .description("list the names that --lens takes")
  .option("--json", "print one JSON object a line")
  .action(async ({ json }: { json?: boolean }) => {
    for (const lens of await listLenses(process.cwd())) {
      if (json) printJson(lens);
      else print(`${chalk.bold(showOnOneLine(lens.name))}  ${lens.title}\n  ${chalk.dim(showOnOneLine(lens.detail))}`);
    }
  });
