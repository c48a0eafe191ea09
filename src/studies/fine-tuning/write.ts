import path from "node:path";
import {
  InputError,
  io,
  LockedError,
  models,
  type Session,
  stats,
  type Task,
  TraceError,
  wording,
  workspace,
} from "../../api";
import { configurationText } from "./configuration";
import { type Example, buildTrainingExample, EXAMPLES_FILE } from "./examples";
import { CONFIGURATION_FILE, type FineTuneInput, STUDY_SETTINGS, type TrainingSize } from "./spec";

export const TRAINING_SCRIPT = io.locateBundled("fine-tuning", "train.py");

const MOST_IDS_NAMED = 10;

/** Writes all that TRL needs into one folder: the configuration, the examples and the script. */
export async function writeFineTuning(
  session: Session,
  input: FineTuneInput,
  { folder, workspaceFolder }: { readonly folder: string; readonly workspaceFolder: string },
  task: Task,
): Promise<TrainingSize> {
  await checkDestination(folder, workspaceFolder);
  const sets = await session.openSets(input.files, input, task);
  const all = sets.flatMap(({ name, traces }) =>
    traces.map((trace) => ({ trace, id: sets.length > 1 ? `${name}:${trace.id}` : trace.id })),
  );
  if (all.length === 0) throw new InputError("There are no traces. Choose a file of conversations to train on.");
  const folders = [workspaceFolder, folder, ...sets.map((set) => set.path)];
  const locks = await workspace.findLocks(
    all.map(({ trace }) => trace.turns),
    folders,
    task,
  );
  if (locks.every(Boolean))
    throw new LockedError(
      `Every trace is in the locked set ${locks[0] ?? ""} or a near-duplicate of a locked trace, and those are for ` +
        "evaluation only. Fine-tune on other traces.",
    );

  const lens = await models.describeLens(session.resolveLens(input), task);
  const examples: Example[] = [];
  const leftOut: { id: string; why: string }[] = [];
  for (const [done, { trace, id }] of all.entries()) {
    task.signal?.throwIfAborted();
    task.onProgress?.({ title: "Tokenising the examples", done, total: all.length });
    const lock = locks[done];
    try {
      if (lock) leftOut.push({ id, why: `copies or near-duplicates from the locked set ${lock}.` });
      else examples.push(await buildTrainingExample(trace, lens));
    } catch (error) {
      if (!(error instanceof TraceError)) throw error;
      leftOut.push({ id, why: error.message });
    }
  }
  const notes = [...stats.groupBy(leftOut, ({ why }) => why)].map(([why, traces]) => {
    const ids = traces.slice(0, MOST_IDS_NAMED).map(({ id }) => id);
    return `${wording.formatQuantity(traces.length, "trace")} left out (${ids.join(", ")}${traces.length > ids.length ? " and more" : ""}): ${why}`;
  });
  if (examples.length === 0) throw new InputError(["No trace can be trained on.", ...notes].join(" "));
  if ([true, false].every((positive) => all.some(({ trace }) => trace.positive === positive)))
    notes.push("Labels are ignored: the model is trained on both the positive and the negative traces.");
  for (const note of notes) task.onNotice(note);

  const settings = {
    rank: input.rank ?? STUDY_SETTINGS.rank,
    alpha: input.alpha ?? STUDY_SETTINGS.alpha,
    epochs: input.epochs ?? STUDY_SETTINGS.epochs,
    learningRate: input.learningRate ?? STUDY_SETTINGS.learningRate,
    batchSize: input.batchSize ?? STUDY_SETTINGS.batchSize,
  };
  const write = (name: string, text: string) => io.writeAtomically(path.join(folder, name), text);
  await write(EXAMPLES_FILE, `[\n${examples.map((example) => JSON.stringify(example)).join(",\n")}\n]\n`);
  await write(path.basename(TRAINING_SCRIPT), await io.readText(TRAINING_SCRIPT));
  await write(CONFIGURATION_FILE, configurationText(folder, lens.parts, settings));
  return {
    examples: examples.length,
    steps: Math.ceil(Math.ceil(examples.length / settings.batchSize) * settings.epochs),
  };
}

/** A name that is taken would otherwise show only once the training is over. */
async function checkDestination(folder: string, workspaceFolder: string): Promise<void> {
  if (!io.isFreeFolder(folder))
    throw new InputError(`${folder} is in use. Choose a new folder, or run the ${CONFIGURATION_FILE} that is there.`);
  const name = path.basename(folder);
  if (await workspace.findLens(name, workspaceFolder))
    throw new InputError(
      `A lens is called "${name}" already, and the new one is named after its folder. Choose another.`,
    );
}
