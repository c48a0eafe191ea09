import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import envPaths from "env-paths";
import { fromEnvironment } from "./environment";

/** A path inside the installed product. Bundles lie two folders deep, as this source file does. */
export function installPath(...parts: string[]): string {
  return path.resolve(__dirname, "..", "..", ...parts);
}

/** Everything in this folder can be deleted at any time. */
export function cacheFolder(): string {
  return pathFromEnvironment("TRACESCOPE_CACHE") ?? envPaths("tracescope", { suffix: "" }).cache;
}

/** For the little that is of this machine alone, and cannot be worked out again. */
export function dataFolder(): string {
  return pathFromEnvironment("TRACESCOPE_DATA") ?? envPaths("tracescope", { suffix: "" }).data;
}

/** As far as the path exists. */
export function resolveLinks(place: string): string {
  if (existsSync(place)) return realpathSync.native(place);
  const parent = path.dirname(place);
  return parent === place ? place : path.join(resolveLinks(parent), path.basename(place));
}

export function pathFromEnvironment(name: string): string | undefined {
  const value = fromEnvironment(name);
  return value ? resolveUserPath(value) : undefined;
}

/** Resolves a path as people type it, where `~` is the home folder. */
export function resolveUserPath(typed: string, base = "."): string {
  return path.resolve(base, typed.replace(/^~(?=$|[/\\])/, homedir));
}

/** A file's name, with as many of its folders as tell it from the other files. */
export function nameAmong(file: string, all: readonly string[]): string {
  const lastSteps = (place: string, count: number) => path.resolve(place).split(path.sep).slice(-count).join(path.sep);
  const others = all.filter((other) => path.resolve(other) !== path.resolve(file));
  let count = 1;
  while (others.some((other) => lastSteps(other, count) === lastSteps(file, count))) count++;
  return lastSteps(file, count);
}

/** Some words as part of a file's name, which any system takes and a shell needs no quotes for. */
export function toFileName(words: string): string {
  return words.replace(/[^\p{L}\p{N}_.-]+/gu, "-");
}
