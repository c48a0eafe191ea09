import { existsSync } from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { sum } from "../stats/summary";
import { addressFromEnvironment } from "../store/environment";
import { InputError } from "../store/errors";
import { hashFile, sha256 } from "../store/hash";
import { receive, requestFile } from "../store/http";
import { type ApproveReplacement, Output, refuseReplacement } from "../store/output";
import type { TaskContext } from "../store/progress";
import { formatBytes } from "../store/units";
import { PUBLIC_DATASETS, type PublicDataset, type PublicFile } from "../traces/public-datasets";

const DEFAULT_ENDPOINT = "https://raw.githubusercontent.com";

export function datasetCalled(name: string): PublicDataset {
  const dataset = PUBLIC_DATASETS.find((candidate) => candidate.name === name);
  if (dataset) return dataset;
  throw new InputError(
    `No dataset is called "${name}". These are: ${PUBLIC_DATASETS.map((one) => one.name).join(", ")}.`,
  );
}

/** Where it comes from and on what terms, to be shown before it is downloaded. */
export function describeOrigin({ files, credit, licence }: PublicDataset): string {
  const sources = new Set(files.map(({ repository, commit }) => `github.com/${repository} at ${commit.slice(0, 7)}`));
  return `${formatBytes(bytesIn(files))} from ${[...sources].join(" and ")}. ${credit}. Licence: ${licence}.`;
}

/**
 * A file that is there already is kept, and one that has been changed since is replaced only with approval.
 * @returns The files.
 */
export async function getDataset(
  { name, files }: PublicDataset,
  folder: string,
  { signal, onProgress }: TaskContext = {},
  approve: ApproveReplacement = refuseReplacement,
): Promise<string[]> {
  const targets = files.map((file) => path.resolve(folder, file.name));
  const isPublished = async (target: string) =>
    existsSync(target) && (await hashFile(target)) === files[targets.indexOf(target)].sha256;
  const outputs = await Output.claimAll(targets, {
    isOwn: isPublished,
    approve: (file) => approve(file, `${file} exists already, and is not the published file.`),
  });
  for (const [at, output] of outputs.entries()) {
    const report = (received: number) =>
      onProgress?.({
        title: `Downloading ${name}`,
        done: bytesIn(files.slice(0, at)) + received,
        total: bytesIn(files),
      });
    report(0);
    if (!(await isPublished(output.file))) await output.write(await download(files[at], report, signal));
  }
  return targets;
}

function bytesIn(files: readonly PublicFile[]): number {
  return sum(files.map(({ bytes }) => bytes));
}

/** It is held in memory, so a download that is killed leaves nothing behind. */
async function download(file: PublicFile, onBytes: (received: number) => void, signal?: AbortSignal): Promise<Buffer> {
  const endpoint = addressFromEnvironment("TRACESCOPE_DATASET_ENDPOINT") ?? DEFAULT_ENDPOINT;
  const url = new URL(`${endpoint}/${file.repository}/${file.commit}/${file.path}`);
  const describeCut = (cause: string) => `The download of ${file.name} was cut off (${cause}). Try again.`;
  const bytes = await buffer(receive(await requestFile(url, file.name, { signal }), { signal, onBytes, describeCut }));
  if (sha256(bytes) !== file.sha256)
    throw new InputError(`The download of ${file.name} does not match its hash and was discarded. Try again.`);
  return bytes;
}
