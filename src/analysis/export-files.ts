/** The two files of an export, and the files that they may not take the place of. */
import { createReadStream, readdirSync } from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import type { Lens } from "../lenses/lens";
import { UsageError } from "../store/errors";
import { Output } from "../store/output";
import type { StoredTensor } from "../store/tensors/tensor";
import { EXPORT_FORMAT } from "../traces/dumps/dump";
import type { Analyser } from "./analyser";
import type { Permission } from "./outputs";

/** How the tensors' header and the JSON file begin. */
const OWN_START = new RegExp(
  String.raw`^(?:.{8}\{"__metadata__":\{"tracescope":"\{\\"format\\":\\"|\{\s*"format": ?")${EXPORT_FORMAT}\\?"`,
  "s",
);
const START_BYTES = 100;

/** A checkpoint's shards, some of which a lens may not need, and configs. */
const LENS_FILE = /^model(?:-\d+-of-\d+)?\.safetensors$|(?<!\.safetensors)\.json$/;

/** Any earlier export may be replaced: it holds nothing that cannot be read again. */
export function claimExport(out: string, analyser: Analyser, { approve, inputs = [] }: Permission): Promise<Output[]> {
  if (path.extname(out) !== ".safetensors")
    throw new UsageError(`The export's name has to end in .safetensors, and ${out} does not.`);
  const read = [...inputs, ...listAnalyserFiles(analyser)];
  return Output.claimAll([out, `${out}.json`], { approve, inputs: read, isOwn: isExport });
}

async function isExport(file: string): Promise<boolean> {
  const start = await buffer(createReadStream(file, { end: START_BYTES })).catch(() => undefined);
  return OWN_START.test(start?.toString("latin1") ?? "");
}

/** Those of its lens and its probes, which no output may replace. */
export function listAnalyserFiles({ lens, probes }: Analyser): string[] {
  return [...listLensFiles(lens), ...probes.map((probe) => probe.path)];
}

function listLensFiles({ model, weights, adapters, sae }: Lens): string[] {
  const tensors: StoredTensor[] = [
    ...Object.values(weights?.tensors ?? {}),
    ...adapters.flatMap(({ updates }) => updates.map(([, update]) => ("up" in update ? update.up : update.tensor))),
    ...(sae ? [sae.network.encoder] : []),
  ];
  const files = new Set([model.tokenizerFile, ...tensors.flatMap(({ place }) => ("file" in place ? place.file : []))]);
  const beside = [...new Set([...files].map((file) => path.dirname(file)))].flatMap((folder) =>
    readdirSync(folder).flatMap((name) => (LENS_FILE.test(name) ? path.join(folder, name) : [])),
  );
  return [...files, ...beside];
}
