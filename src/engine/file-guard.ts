import { statSync } from "node:fs";
import { InputError } from "../store/errors";
import type { Plan } from "./messages";

/**
 * A lens is fingerprinted when it is opened, but its weights are mapped later and stay mapped. Were one trained
 * again into the same file, its numbers would pass for the old lens's, and be cached as those.
 * @returns A check that throws once a file has changed.
 */
export function guardFiles(plan: Plan): () => void {
  const stamps = [...new Set(filesIn(plan))].map((file) => ({ file, stamp: getStamp(file) }));
  return () => {
    const changed = stamps.find(({ file, stamp }) => getStamp(file) !== stamp);
    if (changed)
      throw new InputError(`${changed.file} has changed since the lens was opened. Choose the lens again to load it.`);
  };
}

function getStamp(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return [stats?.size, stats?.mtimeMs].join();
}

function filesIn(part: unknown): string[] {
  if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) return [];
  return "file" in part && typeof part.file === "string" ? [part.file] : Object.values(part).flatMap(filesIn);
}
