/** TRL's configuration file. Its local paths start at its folder, so that the folder can go to another machine. */
import path from "node:path";
import { parseDocument, stringify } from "yaml";
import * as z from "zod";
import { InputError, io, type LensParts, models, workspace } from "../../api";
import { CONFIGURATION_FILE, type TrainingSettings } from "./spec";

const name = z.string().min(1);

/** What makes the lens. The other keys are TRL's to check. */
const configurationSchema = z.object({
  tracescope: z.object({
    version: io.versionSchema,
    adapters: z.array(name),
    hook: name,
    sae: name.nullish().transform((sae) => sae ?? undefined),
  }),
  model_name_or_path: name,
  model_revision: name.nullish(),
  output_dir: name,
});

export function configurationText(folder: string, base: LensParts, settings: TrainingSettings): string {
  const { model = "", adapters = [], hook, sae } = workspace.makePartsRelative(base, folder);
  const { id, revision } = models.splitRevision(model);
  const configuration = {
    model_name_or_path: id,
    model_revision: revision,
    tracescope: { version: 1, adapters, hook, sae },
    // An adapter is called by its folder's name.
    output_dir: ".",
    use_peft: true,
    lora_r: settings.rank,
    lora_alpha: settings.alpha,
    lora_dropout: 0,
    // PEFT's word for every attention and feed-forward projection, whatever the architecture calls them.
    lora_target_modules: "all-linear",
    num_train_epochs: settings.epochs,
    learning_rate: settings.learningRate,
    per_device_train_batch_size: settings.batchSize,
    // TRL's defaults would cut examples at 1,024 tokens, pad them to 128, and need a GPU with bf16.
    max_length: null,
    pad_to_multiple_of: null,
    dtype: "float32",
    bf16: false,
    seed: 0,
    logging_steps: 1,
    save_strategy: "no",
    report_to: "none",
  };
  const heading = `# In this folder, run: python train.py --config ${CONFIGURATION_FILE}\n# Any key of TRL's SFTConfig may be added.\n`;
  // TRL reads it with PyYAML, to which a bare `no` is false.
  return heading + stringify(configuration, { version: "1.1" });
}

/** The lens that the training makes, as the file stands now, and where its new adapter goes. */
export async function readConfiguration(folder: string): Promise<{ parts: LensParts; adapter: string }> {
  const file = path.join(folder, CONFIGURATION_FILE);
  const document = parseDocument(io.withPlainLineEndings(await io.readText(file)));
  const error = document.errors.at(0);
  if (error) throw new InputError(`${file} is not valid YAML: ${error.message.replace(/:\n[^]*/, "")}.`);
  const {
    tracescope,
    model_name_or_path: named,
    model_revision: revision,
    output_dir,
  } = io.checked(document.toJS() ?? {}, configurationSchema, file);
  const model = models.joinRevision(named, revision);
  const adapter = io.resolveUserPath(output_dir, folder);
  return {
    parts: workspace.locateParts({ ...tracescope, model, adapters: [...tracescope.adapters, adapter] }, folder),
    adapter,
  };
}
