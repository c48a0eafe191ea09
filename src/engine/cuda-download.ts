import { execFile } from "node:child_process";
import { copyFile, mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { promisify } from "node:util";
import metadata from "onnxruntime-node/script/install-metadata.js";
import * as z from "zod";
import { sum } from "../stats/summary";
import { download } from "../store/download";
import { addressFromEnvironment, fromEnvironment } from "../store/environment";
import { InputError, getErrorMessage } from "../store/errors";
import { renameWithRetries, whileWriting } from "../store/files";
import { requestFile } from "../store/http";
import type { DownloadHost } from "../store/hub/repository";
import { waitForLock } from "../store/lock";
import { installPath } from "../store/paths";
import { formatBytes } from "../store/units";
import { zipEntries } from "../store/zip";
import { cudaFolder, isInstalled, RUNTIME_FILE } from "./cuda";
import type { CudaArchive } from "./cuda-archives";

const NAME = "onnxruntime's CUDA provider and NVIDIA's libraries, under NVIDIA's licence";
const NVIDIA_ENDPOINT = "https://developer.download.nvidia.com/compute/cuda/redist";
const feedSchema = z.object({ resources: z.array(z.object({ "@id": z.string(), "@type": z.string() })) });

interface Origin {
  readonly findAddress: (archive: CudaArchive, signal?: AbortSignal) => string | Promise<string>;
  readonly unpack: (file: string, archive: CudaArchive, folder: string, signal?: AbortSignal) => Promise<void>;
}

const ORIGINS: Record<CudaArchive["origin"], Origin> = {
  nuget: { findAddress: findOnNuget, unpack: unpackProvider },
  nvidia: { findAddress: findAtNvidia, unpack: unpackLibraries },
};

/** Fetches the archives whose libraries are missing, after one question for all. A second try resumes the first. */
export async function downloadCuda(archives: readonly CudaArchive[], host: DownloadHost): Promise<void> {
  const { approve, signal, onProgress } = host;
  if (process.platform !== "linux" || process.arch !== "x64") {
    throw new InputError(
      'onnxruntime-node has CUDA on Linux x64 only. Elsewhere, the device "auto" finds DirectML, CoreML or WebGPU.',
    );
  }
  const missing = archives.filter((archive) => !isInstalled(archive));
  if (missing.length === 0) return;
  const total = sum(missing.map(({ bytes }) => bytes));
  await approve({ name: NAME, bytes: total, folder: cudaFolder() });

  const release = await waitForLock(cudaFolder(), signal);
  try {
    let before = 0;
    for (const archive of missing) {
      const report = (verb: string, bytes: number) =>
        onProgress?.({ title: `${verb} CUDA (${formatBytes(total)})`, done: before + bytes, total });
      // Another process may have held the lock to do the same.
      if (!isInstalled(archive)) await install(archive, report, signal);
      before += archive.bytes;
    }
  } finally {
    await release();
  }
}

async function install(archive: CudaArchive, report: (verb: string, bytes: number) => void, signal?: AbortSignal) {
  const { name, bytes, sha256: hash } = archive;
  const { findAddress, unpack } = ORIGINS[archive.origin];
  const [file, scratch] = [path.join(cudaFolder(), hash), path.join(cudaFolder(), "unpacking")];
  const request = async (range?: string) =>
    requestFile(new URL(await findAddress(archive, signal)), name, { signal, headers: range ? { range } : {} });
  await download({ name, bytes, hash, request }, file, { signal, onBytes: (done) => report("Downloading", done) });

  report("Unpacking", bytes);
  await whileWriting(cudaFolder(), async () => {
    await rm(scratch, { recursive: true, force: true });
    await mkdir(scratch);
    await unpack(file, archive, scratch, signal);
    for (const library of await readdir(scratch))
      await renameWithRetries(path.join(scratch, library), path.join(cudaFolder(), library));
    await rm(file);
  }).finally(() => rm(scratch, { recursive: true, force: true }));
}

async function findOnNuget({ name, version }: CudaArchive, signal?: AbortSignal): Promise<string> {
  const index = fromEnvironment("TRACESCOPE_NUGET_FEED") ?? metadata.feeds.nuget.index;
  const feed = await requestFile(new URL(index), name, { signal });
  const resources = feedSchema.safeParse(await feed.json().catch(() => undefined)).data?.resources;
  const base = resources?.find((resource) => resource["@type"].startsWith("PackageBaseAddress"))?.["@id"];
  if (!base) throw new InputError(`${index} is not the index of a NuGet feed.`);
  return `${base.replace(/\/$/, "")}/${name}/${version}/${name}.${version}.nupkg`;
}

function findAtNvidia({ name, version }: CudaArchive): string {
  const endpoint = addressFromEnvironment("TRACESCOPE_CUDA_ENDPOINT") ?? NVIDIA_ENDPOINT;
  return `${endpoint}/${name}/linux-x86_64/${name}-linux-x86_64-${version}-archive.tar.xz`;
}

async function unpackProvider(file: string, { files }: CudaArchive, folder: string, signal?: AbortSignal) {
  for await (const [entry, zip] of zipEntries(file)) {
    const library = files.find((name) => entry.fileName === `runtimes/linux-x64/native/${name}`);
    if (library) await writeFile(path.join(folder, library), await zip.openReadStreamPromise(entry), { signal });
  }
  const runtime = path.dirname(createRequire(installPath("package.json")).resolve("onnxruntime-node/package.json"));
  await copyFile(path.join(runtime, "bin", "napi-v6", "linux", "x64", RUNTIME_FILE), path.join(folder, RUNTIME_FILE));
}

/** Each library is a link, and a file whose name goes on with the rest of the version. Node cannot read xz. */
async function unpackLibraries(file: string, { name, files }: CudaArchive, folder: string, signal?: AbortSignal) {
  const options = ["--strip-components=2", "--no-same-owner", "--wildcards", "--no-wildcards-match-slash"];
  const members = files.map((library) => `*/lib*/${library}*`);
  await promisify(execFile)("tar", ["-xJf", file, "-C", folder, ...options, ...members], { signal }).catch(
    (error: unknown) => {
      signal?.throwIfAborted();
      const cause = getErrorMessage(error)
        .replace(/^Command failed.*\n/, "")
        .split("\n")[0];
      throw new InputError(`${name} cannot be unpacked (${cause}). It takes tar and xz. The download is kept.`);
    },
  );
}
