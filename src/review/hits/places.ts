/** How a file of hits names the probe and the dump behind it, without the machine's paths. */
import { existsSync } from "node:fs";
import path from "node:path";
import { BUNDLED_PROBES, locateBundledProbe } from "../../lenses/bundled";
import type { ProbeFile } from "../../probes/probe-file";
import { InputError } from "../../store/errors";
import { nameFromFile, recallPlace, rememberPlace } from "../../store/local-names";
import type { HitOrigin } from "./hits-file";

/** A bundled probe goes by its name, as its place changes with each update. */
export async function nameProbeFromHits(
  { path: file, model }: Pick<ProbeFile, "path" | "model">,
  hitsFile: string,
): Promise<HitOrigin> {
  const bundled = BUNDLED_PROBES.find((name) => locateBundledProbe(name, model) === file);
  return bundled ? { probe_file: bundled, model } : { probe_file: await nameFromHits(file, hitsFile) };
}

export async function locateProbeFromHits({ probe_file: name, model }: HitOrigin, hitsFile: string): Promise<string> {
  return BUNDLED_PROBES.includes(name) ? locateBundledProbe(name, model) : locateFromHits(name, hitsFile);
}

export async function nameFromHits(place: string, hitsFile: string): Promise<string> {
  const name = nameFromFile(path.resolve(place), hitsFile);
  await rememberPlace(name, path.resolve(hitsFile), path.resolve(place));
  return name;
}

export async function locateFromHits(name: string, hitsFile: string): Promise<string> {
  const beside = path.resolve(path.dirname(hitsFile), name);
  const place = existsSync(beside) ? beside : await recallPlace(name, path.resolve(hitsFile));
  if (place !== undefined) return place;
  throw new InputError(
    `The hits of ${path.basename(hitsFile)} come from ${name}, which is no longer there. Put it back, or scan again.`,
  );
}
