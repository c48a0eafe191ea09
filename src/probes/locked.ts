/** Sets that are for evaluation only. They are known by their text, so no name or format hides them. */
import * as z from "zod";
import { findWorkspace, type LockedFile, storedMappings, WORKSPACE_FILE } from "../lenses/workspace";
import { InputError } from "../store/errors";
import { readJson } from "../store/json";
import { installPath } from "../store/paths";
import { readTraces } from "../traces/index/read";
import { SCORED_ROLES, type Turn } from "../traces/trace";
import { sketchesSchema } from "./probe-file";
import { buildQuerySketches, restoreSketches, SketchIndex, computeSketch, sketchOfTurns } from "./sketches";

export interface LockedSet {
  readonly name: string;
  readonly index: SketchIndex;
}

/** gold_alt holds edited copies of gold_106 traces. By this order, those count as gold_106's. */
export const BUNDLED_LOCKED_SETS = ["gold_106", "gold_alt"];

export const lockedSketchFile = (name: string) => installPath("media", "locked", `${name}.json`);

/** A reply of fewer 5-grams, such as a stock refusal, is no near-duplicate for sharing half of them with a locked trace. */
const SHORTEST_REPLY = 40;

export interface LockInput {
  readonly texts: readonly (readonly Turn[])[];
  /** The nearest `tracescope.json` at or above each of them may lock more sets. */
  readonly folders: readonly string[];
}

/** For each trace, the name of the first set that holds it, or a near-duplicate of it or of its replies alone. */
export async function locksOn({ texts, folders }: LockInput): Promise<(string | undefined)[]> {
  const sets = await lockedSets(folders);
  return texts.map((turns) => lockOn(turns, sets));
}

export async function lockedSets(folders: readonly string[]): Promise<LockedSet[]> {
  const workspaces = await Promise.all(folders.map(findWorkspace));
  const files = new Map(workspaces.flatMap((workspace) => workspace?.locked ?? []).map((entry) => [entry.file, entry]));
  return Promise.all([...BUNDLED_LOCKED_SETS.map(readBundled), ...[...files.values()].map(readLocked)]);
}

export function lockOn(given: readonly Turn[], sets: readonly LockedSet[]): string | undefined {
  // A text that went through JSON twice spells its line breaks out, and would glue an "n" to the next word.
  const turns = given.map((turn) => ({ ...turn, text: turn.text.replace(/\\+[nrt]/g, " ") }));
  const replies = turns.filter(({ role }) => SCORED_ROLES.includes(role));
  const sketches = buildQuerySketches(given);
  if (turns.some(({ role, text }, at) => role === "system" || text !== given[at].text))
    sketches.push(sketchOfTurns(turns));
  if (replies.length < turns.length)
    sketches.push(...[computeSketch(replies)].filter(({ size }) => size >= SHORTEST_REPLY));
  return sets.find(({ index }) => sketches.some((sketch) => index.matches(sketch).length > 0))?.name;
}

async function readBundled(name: string): Promise<LockedSet> {
  const { sketches } = await readJson(lockedSketchFile(name), z.object({ sketches: sketchesSchema }));
  return { name, index: new SketchIndex(restoreSketches(sketches)) };
}

/** Any problem stops the work, as a partly read locked set would let its other traces into training unnoticed. */
async function readLocked({ name, file, folder }: LockedFile): Promise<LockedSet> {
  const refuse = (reason: string) =>
    new InputError(`${WORKSPACE_FILE} locks ${name}. ${reason} Fix the file, or its entry under "locked".`);
  const { traces, problems } = await readTraces({ path: file, stored: await storedMappings(file, folder) }).catch(
    (error: unknown) => {
      throw error instanceof InputError ? refuse(error.message) : error;
    },
  );
  const error = problems.find(({ severity }) => severity === "error");
  if (error) throw refuse(`Not all of its rows can be read: ${error.message}`);
  return { name, index: new SketchIndex(traces.map(({ turns }) => computeSketch(turns))) };
}
