/** How a file of hits names the probe and the dump behind it, without the machine's paths. */
import { existsSync } from "node:fs";
import path from "node:path";
import { InputError } from "../../store/errors";
import { nameFromFile, recallPlace, rememberPlace } from "../../store/local-names";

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
