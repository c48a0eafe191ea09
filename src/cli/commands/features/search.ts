import { Command } from "commander";
import { searchFeatures } from "../../../analysis/features/search";
import { buildAnalyserOptions, type LensOptions, withAnalyser, withLensOptions } from "../../lens-options";
import { table } from "../../table";
import { note, print, printJson } from "../../terminal";
import { descriptionCell, indexFile } from "./options";

const command = new Command("search")
  .description("find features by their descriptions")
  .argument("<words...>", "all of them have to occur")
  .option("--in <file>", "also search the tokens that each feature fires on in these traces")
  .option("--json", "print one JSON object a line");

export const searchCommand = withLensOptions(command).action(
  (words: string[], options: LensOptions & { in?: string; json?: boolean }) =>
    withAnalyser(buildAnalyserOptions(options), async (analyser) => {
      const { lens } = analyser;
      if (options.in !== undefined) await indexFile(analyser, options.in, {});
      const found = searchFeatures(lens, words.join(" "));
      if (options.json) for (const index of found) printJson({ index, descriptions: lens.descriptions.all(index) });
      else if (found.length === 0) note("No feature's description has all of these words.");
      else {
        const rows = found.map((index) => [`#${index}`, descriptionCell(lens, index)]);
        print(table([["feature", "description"], ...rows]).join("\n"));
      }
    }),
);
