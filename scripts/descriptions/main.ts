/** The steps by which the bundled SAE's features are measured, described and scored. docs/development.md gives their order. */
import { Command } from "commander";
import { problem } from "../../src/cli/terminal";
import { InputError } from "../../src/store/errors";
import { measureFeatures, readAll, storePhrases, writeDescribingSheets } from "./describing";
import { scoreDetection, writeDetectionSheets } from "./detection";

const program = new Command("tsx scripts/descriptions/main.ts");
program.command("read <data> <work>").description("read the corpus into WORK/firings.bin").action(readAll);
program
  .command("measure <work>")
  .description("write word features and usual rates to features.json")
  .action(measureFeatures);
program
  .command("sheets <work>")
  .description("write the passages to describe to WORK/sheets")
  .action(writeDescribingSheets);
program.command("store <work>").description("check WORK/out/*.tsv, and store the descriptions").action(storePhrases);
program
  .command("trials <work>")
  .description("write WORK/detection/{a,b} and WORK/key.json")
  .action(writeDetectionSheets);
program
  .command("score <work>")
  .description("score WORK/answers/{a,b}/*.tsv, and store the scores")
  .action(scoreDetection);

program.parseAsync().catch((error: unknown) => {
  if (!(error instanceof InputError)) throw error;
  problem(error.message);
  process.exitCode = 1;
});
