/** A model's matrices in 8 bits, which `fast` takes on the CPU. They are converted once, and kept in the cache. */
import { readdir, rm, stat, utimes } from "node:fs/promises";
import path from "node:path";
import * as z from "zod";
import { digestFile } from "../store/digest";
import { cacheLimit } from "../store/environment";
import { makePrivateFolder, whileWriting } from "../store/files";
import { sha256 } from "../store/hash";
import { Memo } from "../store/memo";
import { cacheFolder } from "../store/paths";
import { byteOffset } from "../store/units";
import { EngineProcess } from "./engine-process";
import type { QuantisedMatrix } from "./graph/int8";
import type { Plan, QuantisedPlace } from "./messages";
import type { Workload } from "./workload";

/** Raise this when the conversion changes. */
export const QUANTISATION = 1;

const FILE = "matrices.bin";

const indexSchema = z.object({
  digest: z.string(),
  blocks: z.number(),
  places: z.array(z.object({ name: z.string(), offset: z.number(), inputs: z.number(), outputs: z.number() })),
});
const indexes = new Memo("weight-indexes", indexSchema);

/** The plan with its matrices in 8 bits. Those of a deeper plan of the same weights serve it too. */
export async function withQuantisedWeights(
  plan: Plan,
  { readPassage }: Pick<Workload, "readPassage">,
  signal?: AbortSignal,
): Promise<Plan> {
  const key = sha256(JSON.stringify([QUANTISATION, plan.fingerprint]));
  const folder = path.join(cacheFolder(), "weights", key);
  const file = path.join(folder, FILE);
  const { length: blocks } = plan.network.blocks;
  let index = await indexes.recall(key);
  if (!index || index.blocks < blocks || index.digest !== (await digestFile(file).catch(() => undefined))) {
    await whileWriting(folder, () => makePrivateFolder(folder));
    await makeRoomBeside(folder);
    const places = await EngineProcess.quantise({ plan, sample: await readPassage("calibration"), file }, signal);
    index = { digest: await digestFile(file), blocks, places };
    await indexes.keep(key, index);
  }
  await utimes(folder, new Date(), new Date()).catch(() => undefined);
  return { ...plan, quantised: Object.fromEntries(index.places.map((place) => [place.name, locate(file, place)])) };
}

function locate(file: string, { offset, inputs, outputs }: QuantisedPlace): QuantisedMatrix {
  const after = (bytes: number) => ({ file, offset: byteOffset(offset + bytes) });
  return {
    smoothing: { place: after(0), type: "F32", shape: [inputs] },
    scales: { place: after(4 * inputs), type: "F32", shape: [outputs] },
    values: { place: after(4 * (inputs + outputs)), type: "I8", shape: [inputs, outputs] },
  };
}

/** Other models' matrices stay as far as the cache's limit allows, the last used first. */
async function makeRoomBeside(own: string): Promise<void> {
  const folders = (await readdir(path.dirname(own))).map((name) => path.join(path.dirname(own), name));
  const others = await Promise.all(
    folders
      .filter((folder) => folder !== own)
      .map((folder) =>
        Promise.all([stat(folder), stat(path.join(folder, FILE))]).then(
          ([{ mtimeMs }, { size }]) => [{ folder, mtimeMs, size }],
          () => [],
        ),
      ),
  );
  let kept = 0;
  for (const { folder, size } of others.flat().sort((a, b) => b.mtimeMs - a.mtimeMs))
    if ((kept += size) > cacheLimit()) await rm(folder, { recursive: true, force: true }).catch(() => undefined);
}
