/** From a written folder to a saved lens. */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { isDeepStrictEqual, promisify } from "node:util";
import { InputError, io, LockedError, type Task, workspace } from "../../api";
import { readConfiguration } from "./configuration";
import { EXAMPLES_FILE, readExamples } from "./examples";
import { CONFIGURATION_FILE, type TrainingPlan } from "./spec";
import { TRAINING_SCRIPT } from "./write";

/** Importing them would take many seconds. */
const FIND_LIBRARIES = "from importlib.metadata import version; version('trl'); version('peft')";

/** @param python A program on the PATH, or a path from the workspace's folder. */
export async function planTraining(
  folder: string,
  python: string,
  workspaceFolder: string,
  task: Task,
): Promise<TrainingPlan> {
  const { adapter } = await readConfiguration(folder);
  if (existsSync(path.join(adapter, "adapter_config.json"))) return { kind: "trained" };

  // A set may have been locked since the examples were written.
  const texts = (await readExamples(folder)).map(({ turns }) => turns);
  const lock = (await workspace.findLocks(texts, [workspaceFolder, folder], task)).find(Boolean);
  if (lock)
    throw new LockedError(
      `${path.join(folder, EXAMPLES_FILE)} holds traces of the locked set ${lock}. Fine-tune into a new folder, which leaves them out.`,
    );

  const program = path.basename(python) === python ? python : io.resolveUserPath(python, workspaceFolder);
  const message =
    `${python} is not a Python with TRL and PEFT. Install them (pip install trl peft) or name another Python, ` +
    `and then run ${path.join(folder, CONFIGURATION_FILE)}.`;
  return promisify(execFile)(program, ["-c", FIND_LIBRARIES]).then(
    () => ({ kind: "train", program, args: [TRAINING_SCRIPT, "--config", CONFIGURATION_FILE], cwd: folder }),
    () => ({ kind: "no libraries", message }),
  );
}

export async function train(folder: string, plan: TrainingPlan, { signal, onInfo }: Task): Promise<void> {
  if (plan.kind === "no libraries") throw new InputError(plan.message);
  if (plan.kind === "trained") return onInfo(`${folder} has its adapter already, so nothing is trained.`);
  // TRL's log is progress, so it goes to stderr.
  const child = spawn(plan.program, plan.args, {
    cwd: plan.cwd,
    signal,
    stdio: ["ignore", process.stderr, process.stderr],
  });
  const [status] = (await once(child, "exit")) as [number | null];
  if (status !== 0)
    throw new InputError(`The training did not finish. To try again, run ${path.join(folder, CONFIGURATION_FILE)}.`);
}

/** Saves the trained adapter, on top of those under it, as a lens that is named after the folder. */
export async function adoptTrained(folder: string, workspaceFolder: string, task: Task): Promise<string> {
  const { parts } = await readConfiguration(folder);
  const name = path.basename(folder);
  const known = await workspace.findLens(name, workspaceFolder);
  if (!isDeepStrictEqual(known?.adapters, parts.adapters)) await workspace.saveLens(name, parts, workspaceFolder, task);
  return name;
}
