/** The commands that change what features are called. */
import { Command } from "commander";
import { importDescriptions } from "../../../analysis/descriptions/import";
import { nameFeature, openNeuronpedia } from "../../../analysis/descriptions/sources";
import { checkFeature, requireSae } from "../../../analysis/features/index-features";
import { showOnOneLine } from "../../../protocol/wording";
import { InputError } from "../../../store/errors";
import { resolveUserPath } from "../../../store/paths";
import { encodingOption } from "../../encoding-option";
import { buildAnalyserOptions, type LensOptions, withAnalyser, withLensOptions } from "../../lens-options";
import { note, print, printJson, problem, showProgress } from "../../terminal";
import { featureIndex } from "./options";

const rename = new Command("rename")
  .description("give a feature a name and a note, kept in tracescope.names.jsonl")
  .argument("<feature>", "its index", featureIndex)
  .argument("<name>", 'its name; "" removes the name and the note')
  .option("--note <text>", "a note; by default, the one that it has");

export const renameCommand = withLensOptions(rename).action(
  (feature: number, name: string, options: LensOptions & { note?: string }) =>
    withAnalyser(buildAnalyserOptions(options), async ({ lens }) => {
      checkFeature(lens, feature);
      note(`Wrote ${await nameFeature(requireSae(lens), process.cwd(), { feature, name, note: options.note })}.`);
    }),
);

const importing = new Command("import")
  .description("keep descriptions of the lens's features from other files, in tracescope.descriptions.jsonl")
  .argument("<files...>", "rows of a feature and its description, or a Neuronpedia export; or folders of these")
  .option("--made-for-this-sae", "your word on it, for files that do not say which SAE they describe")
  .addOption(encodingOption());

export const importCommand = withLensOptions(importing).action(
  (files: string[], options: LensOptions & { madeForThisSae?: boolean; textEncoding?: string }) =>
    withAnalyser(buildAnalyserOptions(options), async ({ lens }) => {
      const places = files.map((file) => resolveUserPath(file));
      const input = {
        places,
        sae: requireSae(lens),
        workspaceFolder: process.cwd(),
        isVouchedFor: options.madeForThisSae,
        textEncoding: options.textEncoding,
      };
      const outcome = await importDescriptions(input, { onProgress: showProgress });
      if ("question" in outcome) throw new InputError(`${outcome.question} Only if it was, add --made-for-this-sae.`);
      outcome.problems.forEach((message) => problem(message));
      note(outcome.message);
    }),
);

const lookUp = new Command("neuronpedia")
  .description("ask Neuronpedia what features mean; it is sent the SAE's id and their indices")
  .argument("<features...>", "their indices", (index, earlier: number[] | undefined) => [
    ...(earlier ?? []),
    featureIndex(index),
  ])
  .option("--json", "print one JSON object a line");

export const neuronpediaCommand = withLensOptions(lookUp).action(
  (features: number[], options: LensOptions & { json?: boolean }) =>
    withAnalyser(buildAnalyserOptions(options), async ({ lens }) => {
      for (const feature of features) checkFeature(lens, feature);
      const neuronpedia = await openNeuronpedia(lens);
      if (!neuronpedia) throw new InputError("This lens's SAE is not known to be on Neuronpedia, so nothing was sent.");
      for (const index of features) {
        await neuronpedia.lookUp([index]);
        const { text = null, source = null } = neuronpedia.describe(index) ?? {};
        if (options.json) printJson({ index, description: text, source });
        else
          print(
            showOnOneLine(
              `#${index}  ${text === null ? "Neuronpedia has no explanation." : `${text} (${source ?? ""})`}`,
            ),
          );
      }
    }),
);
