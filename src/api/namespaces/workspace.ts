/** The named lenses and the locked sets of `tracescope.json`. The search for it starts at `session.workspaceFolder`. */
import path from "node:path";
import { runJob } from "../../analysis/jobs/run-job";
import { loadSetup } from "../../analysis/setup";
import { BUNDLED } from "../../lenses/bundled";
import { type LensParts, locateParts } from "../../lenses/lens";
import { addToWorkspace, findWorkspace } from "../../lenses/workspace";
import type { Task } from "../../session/task";
import type { Turn } from "../../traces/trace";

/** Makes a lens's local paths absolute, from the folder of the file that names them. */
export { locateParts } from "../../lenses/lens";

/** Makes a lens's local paths relative, for a portable file. Each starts with a dot, so it is never taken for a Hub id. */
export function makePartsRelative({ model, adapters, hook, sae }: LensParts, folder: string) {
  const relative = (place: string) => {
    if (!path.isAbsolute(place)) return place;
    const steps = path.relative(folder, place).replaceAll(path.sep, "/");
    return steps.startsWith("../") || path.isAbsolute(steps) ? steps : `./${steps}`;
  };
  return { model: model && relative(model), adapters: adapters?.map(relative), hook, sae: sae && relative(sae) };
}

/** The lens with this name, or undefined if there is none. */
export async function findLens(name: string, workspaceFolder: string): Promise<LensParts | undefined> {
  if (name === BUNDLED) return {};
  const workspace = await findWorkspace(workspaceFolder);
  const known = workspace?.lenses.get(name);
  return known && locateParts(known, workspace?.folder);
}

/** Adds a lens under a free name, if it loads. */
export async function saveLens(name: string, parts: LensParts, workspaceFolder: string, task: Task): Promise<void> {
  const folder = (await findWorkspace(workspaceFolder))?.folder ?? workspaceFolder;
  await addToWorkspace(workspaceFolder, name, makePartsRelative(parts, folder), () => loadSetup(parts, task));
}

/**
 * For each conversation, the locked set that holds it or a near-duplicate. Those are for evaluation only.
 * @param folders Locked sets are looked up in the workspaces of these files and folders.
 */
export function findLocks(
  texts: readonly (readonly Turn[])[],
  folders: readonly string[],
  task: Task,
): Promise<(string | undefined)[]> {
  return runJob("locksOn", { texts, folders }, task);
}
