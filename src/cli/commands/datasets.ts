import chalk from "chalk";
import { Command } from "commander";
import { datasetCalled, describeOrigin, getDataset } from "../../analysis/get-dataset";
import { showOnOneLine } from "../../protocol/wording";
import { PUBLIC_DATASETS } from "../../traces/public-datasets";
import { approveIfForced, forceOption, type ForceOptions } from "../force-option";
import { note, print, printJson, showProgress } from "../terminal";

export const datasetsCommand = new Command("datasets")
  .description("list the studies' public datasets, or download one")
  .argument("[name]", "the dataset to download")
  .option("--out <folder>", "where its files go", ".")
  .addOption(forceOption())
  .option("--json", "print JSON, one object a line")
  .action(async (name: string | undefined, { out, json, force }: { out: string; json?: boolean } & ForceOptions) => {
    if (name === undefined) {
      for (const dataset of PUBLIC_DATASETS)
        if (json) printJson(dataset);
        else print(`${chalk.bold(dataset.name)}\n  ${dataset.description}\n  ${describeOrigin(dataset)}`);
      return;
    }
    const dataset = datasetCalled(name);
    note(describeOrigin(dataset));
    for (const file of await getDataset(dataset, out, { onProgress: showProgress }, approveIfForced({ force })))
      if (json) printJson({ file });
      else print(showOnOneLine(file));
  });
