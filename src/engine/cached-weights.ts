/** A model's matrices as the CPU multiplies them. They are converted once, and kept in the cache. */
import { readdir, rm, stat, utimes } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { digestFile } from "../store/digest";
import { cacheLimit } from "../store/environment";
import { makePrivateFolder, whileWriting } from "../store/files";
import { sha256 } from "../store/hash";
import { waitForLock } from "../store/lock";
import { Memo } from "../store/memo";
import { cacheFolder } from "../store/paths";
import { byteOffset } from "../store/units";
import type { Precision } from "./devices";
import { EngineProcess } from "./engine-process";
import { guardFiles } from "./file-guard";
import { fitsInMemory } from "./memory";
import type { CachedMatrix, MatrixPlace, Plan } from "./messages";
import { convertedBytes } from "./plan";
import type { Workload } from "./workload";

/** Raise this when the conversion changes. It is also in the key of readings at `fast`. */
export const CONVERSION = 3;

/** Less is converted to fp32 in a second or two, at each start. */
const WORTH_KEEPING_BYTES = 1e9;

/** A conversion that began this long ago has been killed. */
const ABANDONED_MS = 24 * 3600_000;

const FILE = "matrices.bin";

const placeSchema = z.object({ name: z.string(), offset: z.number(), inputs: z.number(), outputs: z.number() });
const indexes = new Memo(
  "weight-indexes",
  z.object({ digest: z.string(), blocks: z.number(), places: z.array(placeSchema) }),
);

interface Conversion extends Pick<Workload, "readPassage"> {
  readonly precision: Precision;
  readonly signal?: AbortSignal;
  readonly onConvert?: () => void;
}

/** `fast` needs its matrices. At `exact` they only save time and memory, so a cache that cannot be written is no error. */
export async function withCachedWeights(plan: Plan, conversion: Conversion): Promise<Plan> {
  if (conversion.precision === "fast") return { ...plan, matrices: await findMatrices(plan, conversion) };
  const bytes = convertedBytes(plan);
  if (plan.isSaeOnly || bytes < WORTH_KEEPING_BYTES || bytes > cacheLimit() || !fitsInMemory(bytes)) return plan;
  const matrices = await findMatrices(plan, conversion).catch(() => {
    conversion.signal?.throwIfAborted();
    return undefined;
  });
  return { ...plan, matrices };
}

/** Those of a deeper plan of the same weights serve too. Of several processes, one converts and the others wait. */
async function findMatrices(
  plan: Plan,
  { precision, readPassage, signal, onConvert }: Conversion,
): Promise<Plan["matrices"]> {
  const key = sha256(JSON.stringify([CONVERSION, precision, plan.fingerprint]));
  const folder = path.join(cacheFolder(), "weights", key);
  const file = path.join(folder, FILE);
  const { length: blocks } = plan.network.blocks;
  const checkFiles = guardFiles(plan);
  const recall = async () => {
    const index = await indexes.recall(key);
    const serves = index && index.blocks >= blocks && index.digest === (await digestFile(file).catch(() => undefined));
    return serves ? index.places : undefined;
  };
  const convert = async () => {
    // A conversion that was killed has left its draft here.
    await whileWriting(folder, () =>
      rm(folder, { recursive: true, force: true }).then(() => makePrivateFolder(folder)),
    );
    const sample = precision === "fast" ? await readPassage("calibration") : Int32Array.of(0);
    const places = await EngineProcess.convert({ plan, precision, sample, file }, signal).catch(
      async (error: unknown) => {
        await rm(folder, { recursive: true, force: true });
        throw error;
      },
    );
    // Or a checkpoint that was saved over meanwhile would be kept under the old one's fingerprint.
    checkFiles();
    await indexes.keep(key, { digest: await digestFile(file), blocks, places });
    await trimBeside(folder);
    return places;
  };
  let places = await recall();
  if (!places) {
    onConvert?.();
    const release = await waitForLock(folder, signal);
    places = await recall()
      .then((found) => found ?? convert())
      .finally(release);
  }
  await utimes(folder, new Date(), new Date()).catch(() => undefined);
  return Object.fromEntries(places.map((place) => [place.name, locateMatrix(file, place, precision)]));
}

function locateMatrix(file: string, { offset, inputs, outputs }: MatrixPlace, precision: Precision): CachedMatrix {
  const after = (bytes: number) => ({ file, offset: byteOffset(offset + bytes) });
  if (precision === "exact") return { place: after(0), type: "F32", shape: [inputs, outputs] };
  return {
    smoothing: { place: after(0), type: "F32", shape: [inputs] },
    scales: { place: after(4 * inputs), type: "F32", shape: [outputs] },
    values: { place: after(4 * (inputs + outputs)), type: "I8", shape: [inputs, outputs] },
  };
}

/** Other matrices stay as far as the cache's limit allows, the last used first. A killed conversion's draft does not. */
async function trimBeside(own: string): Promise<void> {
  const folders = (await readdir(path.dirname(own))).map((name) => path.join(path.dirname(own), name));
  const entries = await Promise.all(
    folders.map((folder) =>
      Promise.all([stat(folder), stat(path.join(folder, FILE)).catch(() => undefined)]).then(
        ([{ mtimeMs }, file]) => [{ folder, mtimeMs, size: file?.size }],
        () => [],
      ),
    ),
  );
  let kept = 0;
  for (const { folder, mtimeMs, size } of entries.flat().sort((a, b) => b.mtimeMs - a.mtimeMs)) {
    const isDue = size === undefined ? Date.now() - mtimeMs > ABANDONED_MS : (kept += size) > cacheLimit();
    if (isDue && folder !== own) await rm(folder, { recursive: true, force: true }).catch(() => undefined);
  }
}
