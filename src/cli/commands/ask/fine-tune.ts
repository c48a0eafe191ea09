import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { Command } from "commander";
import { adoptTrained, planTraining } from "../../../analysis/fine-tuning/run";
import { writeFineTuning } from "../../../analysis/fine-tuning/write";
import {
  CONFIGURATION_FILE,
  DEFAULT_PYTHON,
  STUDY_SETTINGS,
  type TrainingSettings,
} from "../../../protocol/fine-tuning";
import { counted, showControls } from "../../../protocol/wording";
import { InputError, UsageError } from "../../../store/errors";
import { buildAnalyserOptions, DOWNLOADS, type LensOptions, withLensOptions } from "../../lens-options";
import { note, print, printJson, showProgress } from "../../terminal";
import { type TraceOptions, wholeNumber, withTraceOptions } from "../../trace-options";
import { openSets } from "../probe/options";

interface Options extends TraceOptions, LensOptions, TrainingSettings {
  readonly out?: string;
  readonly python: string;
  readonly run: boolean;
}

const command = new Command("fine-tune")
  .description(`train a LoRA adapter on top of a lens with TRL, and save it as a lens; or run a ${CONFIGURATION_FILE}`)
  .option("--out <folder>", "a new folder for the configuration and the adapter; the lens is named after it")
  .option("--no-run", "only write the folder, to edit it or to train elsewhere")
  .option("--python <program>", "a Python that has trl and peft", DEFAULT_PYTHON)
  .option("--rank <n>", "LoRA's rank", wholeNumber, STUDY_SETTINGS.rank)
  .option("--alpha <n>", "LoRA's alpha", wholeNumber, STUDY_SETTINGS.alpha)
  .option("--epochs <number>", "passes over the traces", Number, STUDY_SETTINGS.epochs)
  .option("--learning-rate <number>", "at the start; it falls linearly", Number, STUDY_SETTINGS.learningRate)
  .option("--batch-size <n>", "traces in a step", wholeNumber, STUDY_SETTINGS.batchSize);

export const fineTuneCommand = withLensOptions(
  withTraceOptions(command).argument("[more...]", "more trace files"),
).action(async (file: string, more: string[], options: Options) => {
  const isWritten = path.basename(file) === CONFIGURATION_FILE;
  if (isWritten) refuseSettings(more);
  const folder = isWritten ? path.dirname(path.resolve(file)) : await write([file, ...more], options);
  const lens = options.run ? await train(folder, options.python) : null;
  if (options.json) printJson({ folder, lens });
  else print(showControls(lens === null ? `Wrote ${folder}.` : `The lens "${lens}" is saved in tracescope.json.`));
});

function refuseSettings(more: readonly string[]): void {
  const given = Object.keys(command.opts()).filter((option) => command.getOptionValueSource(option) === "cli");
  if (more.length > 0 || given.some((option) => option !== "python" && option !== "json"))
    throw new UsageError(
      `A ${CONFIGURATION_FILE} runs as it is, and takes only --python. Edit it to change a setting.`,
    );
}

async function write(files: readonly string[], options: Options): Promise<string> {
  if (options.out === undefined) throw new UsageError("Name a new folder with --out. The lens is named after it.");
  const folder = path.resolve(options.out);
  const input = {
    lens: buildAnalyserOptions(options),
    sets: await openSets(files, options),
    folder,
    settings: options,
  };
  const { examples, steps, notes } = await writeFineTuning(input, DOWNLOADS, { onProgress: showProgress });
  notes.forEach((message) => note(message));
  note(`${counted(examples, "example")}, to be learnt in ${counted(steps, "step")}.`);
  return folder;
}

async function train(folder: string, python: string): Promise<string> {
  const plan = await planTraining(folder, python, process.cwd());
  if (plan.kind === "no libraries") throw new InputError(plan.message);
  if (plan.kind === "train") {
    const { program, args, cwd } = plan;
    // TRL's log is progress, so it goes to stderr.
    const child = spawn(program, args, { cwd, stdio: ["ignore", process.stderr, process.stderr] });
    const [status] = (await once(child, "exit")) as [number | null];
    if (status !== 0)
      throw new InputError(`The training did not finish. To try again, run ${path.join(folder, CONFIGURATION_FILE)}.`);
  } else note(`${folder} has its adapter already, so nothing is trained.`);
  return adoptTrained(folder, process.cwd(), DOWNLOADS);
}
