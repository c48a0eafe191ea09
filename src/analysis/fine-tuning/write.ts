import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { BUNDLED } from "../../lenses/bundled";
import { findWorkspace } from "../../lenses/workspace";
import type { TraceSet } from "../../probes/dataset";
import { buildLensKeys } from "../../probes/probe";
import { CONFIGURATION_FILE, type TrainingSettings, type WrittenFineTuning } from "../../protocol/fine-tuning";
import { counted } from "../../protocol/wording";
import { groupBy } from "../../stats/summary";
import { InputError, LockedError, TraceError } from "../../store/errors";
import { isFolder, readText, writeAtomically } from "../../store/files";
import { checked } from "../../store/json";
import { installPath } from "../../store/paths";
import type { TaskContext } from "../../store/progress";
import type { AnalyserHost, AnalyserOptions } from "../analyser";
import { runJob } from "../jobs/run-job";
import { loadSetup } from "../setup";
import { configurationText } from "./configuration";
import { type Example, buildTrainingExample, EXAMPLES_FILE } from "./examples";

export const TRAINING_SCRIPT = installPath("media", "fine-tuning", "train.py");

const MOST_IDS_NAMED = 10;

const count = z.int().positive();
const size = z.number().positive();
const settingsSchema = z.object({ rank: count, alpha: count, epochs: size, learningRate: size, batchSize: count });

export interface FineTuningInput {
  /** The new adapter goes on top of this lens's, and the new lens keeps its hook and SAE. */
  readonly lens: AnalyserOptions;
  readonly sets: readonly TraceSet[];
  /** New or empty. The new lens is named after it. */
  readonly folder: string;
  readonly settings: TrainingSettings;
}

/** Writes all that TRL needs into one folder: the configuration, the examples and the script. */
export async function writeFineTuning(
  { lens: options, sets, folder, settings: given }: FineTuningInput,
  host: AnalyserHost,
  task: TaskContext = {},
): Promise<WrittenFineTuning> {
  const settings = checked(given, settingsSchema, "The settings");
  const { workspaceFolder } = options;
  await checkDestination(folder, workspaceFolder);
  const all = sets.flatMap(({ name, traces }) =>
    traces.map((trace) => ({ trace, id: sets.length > 1 ? `${name}:${trace.id}` : trace.id })),
  );
  if (all.length === 0) throw new InputError("There are no traces. Choose a file of conversations to train on.");
  const folders = [workspaceFolder, folder, ...sets.map((set) => set.path)].flatMap((place) => place ?? []);
  const locks = await runJob("locksOn", { texts: all.map(({ trace }) => trace.turns), folders }, task);
  if (locks.every(Boolean))
    throw new LockedError(
      `Every trace is in the locked set ${locks[0] ?? ""} or a near-duplicate of a locked trace, and those are for ` +
        "evaluation only. Fine-tune on other traces.",
    );

  const { lens } = await loadSetup(options, host);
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
  const notes = [...groupBy(leftOut, ({ why }) => why)].map(([why, traces]) => {
    const ids = traces.slice(0, MOST_IDS_NAMED).map(({ id }) => id);
    return `${counted(traces.length, "trace")} left out (${ids.join(", ")}${traces.length > ids.length ? " and more" : ""}): ${why}`;
  });
  if (examples.length === 0) throw new InputError(["No trace can be trained on.", ...notes].join(" "));
  if ([true, false].every((positive) => all.some(({ trace }) => trace.positive === positive)))
    notes.push("Labels play no part: the positive and the negative traces are both learnt.");

  const write = (name: string, text: string) => writeAtomically(path.join(folder, name), text);
  await write(EXAMPLES_FILE, `[\n${examples.map((example) => JSON.stringify(example)).join(",\n")}\n]\n`);
  await write(path.basename(TRAINING_SCRIPT), await readText(TRAINING_SCRIPT));
  await write(CONFIGURATION_FILE, configurationText(folder, buildLensKeys(lens, "features"), settings));
  const steps = Math.ceil(Math.ceil(examples.length / settings.batchSize) * settings.epochs);
  return { examples: examples.length, steps, notes };
}

/** A name that is taken would otherwise show only once the training is over. */
async function checkDestination(folder: string, workspaceFolder = folder): Promise<void> {
  if (existsSync(folder) && !(isFolder(folder) && readdirSync(folder).length === 0))
    throw new InputError(`${folder} is in use. Choose a new folder, or run the ${CONFIGURATION_FILE} that is there.`);
  const name = path.basename(folder);
  if (name === BUNDLED || (await findWorkspace(workspaceFolder))?.lenses.has(name))
    throw new InputError(
      `A lens is called "${name}" already, and the new one is named after its folder. Choose another.`,
    );
}
