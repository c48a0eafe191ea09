import { appendFile, copyFile, mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import path from "node:path";
import { crc32 } from "node:zlib";
import metadata from "onnxruntime-node/script/install-metadata.js";
import * as z from "zod";
import { fromEnvironment } from "../store/environment";
import { InputError, getErrorMessage } from "../store/errors";
import { renameWithRetries, whileWriting } from "../store/files";
import { receive, requestFile } from "../store/http";
import type { DownloadHost } from "../store/hub/repository";
import { installPath } from "../store/paths";
import { formatBytes } from "../store/units";
import { zipEntries } from "../store/zip";
import { CUDA_PROVIDER_FILES, cudaFolder, RUNTIME_FILE } from "./cuda";

const NAME = "onnxruntime's CUDA provider";
const feedSchema = z.object({ resources: z.array(z.object({ "@id": z.string(), "@type": z.string() })) });

/** Fetches the provider from the NuGet package that onnxruntime-node's own installer names. */
export async function downloadCudaProvider(host: DownloadHost): Promise<void> {
  if (process.platform !== "linux" || process.arch !== "x64") {
    throw new InputError(
      'onnxruntime-node has CUDA on Linux x64 only. Elsewhere, the device "auto" finds DirectML, CoreML or WebGPU.',
    );
  }
  const scratch = await whileWriting(cudaFolder(), freshScratch);
  try {
    const archive = path.join(scratch, "package.zip");
    await fetchPackage(archive, host);
    await extractProvider(archive, scratch);
    const runtime = path.dirname(createRequire(installPath("package.json")).resolve("onnxruntime-node/package.json"));
    await whileWriting(cudaFolder(), async () => {
      await rm(archive);
      await copyFile(
        path.join(runtime, "bin", "napi-v6", "linux", "x64", RUNTIME_FILE),
        path.join(scratch, RUNTIME_FILE),
      );
      await rm(cudaFolder(), { recursive: true, force: true });
      await renameWithRetries(scratch, cudaFolder());
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** A download that was killed has left its own. */
async function freshScratch(): Promise<string> {
  const [parent, prefix] = [path.dirname(cudaFolder()), `${path.basename(cudaFolder())}.partial-`];
  await mkdir(parent, { recursive: true });
  for (const name of await readdir(parent))
    if (name.startsWith(prefix)) await rm(path.join(parent, name), { recursive: true, force: true });
  return mkdtemp(path.join(parent, prefix));
}

async function fetchPackage(target: string, { approve, signal, onProgress }: DownloadHost): Promise<void> {
  const { name, versions } = metadata.packages["nuget:linux/x64:cuda12"];
  const { feed, version } = versions[0];
  const ask = (url: string, method = "GET") => requestFile(new URL(url), NAME, { method, signal });
  const index = fromEnvironment("TRACESCOPE_NUGET_FEED") ?? metadata.feeds[feed].index;
  const resources = feedSchema.safeParse(await (await ask(index)).json().catch(() => undefined)).data?.resources;
  const base = resources?.find((resource) => resource["@type"].startsWith("PackageBaseAddress"))?.["@id"];
  if (!base) throw new InputError(`${index} is not the index of a NuGet feed.`);
  const url = `${base.replace(/\/$/, "")}/${`${name}/${version}/${name}.${version}.nupkg`.toLowerCase()}`;

  const total = Number((await ask(url, "HEAD")).headers.get("content-length"));
  await approve({ name: NAME, bytes: total, folder: cudaFolder() });
  const body = receive(await ask(url), {
    signal,
    onBytes: (done) => onProgress?.({ title: `Downloading ${NAME} (${formatBytes(total)})`, done, total }),
    describeCut: (cause) => `The download of ${NAME} stopped (${cause}). Try again.`,
  });
  await whileWriting(cudaFolder(), () => writeFile(target, body));
}

async function extractProvider(archive: string, folder: string): Promise<void> {
  const missing = new Set(CUDA_PROVIDER_FILES);
  try {
    for await (const [entry, zip] of zipEntries(archive)) {
      const file = CUDA_PROVIDER_FILES.find((name) => entry.fileName === `runtimes/linux-x64/native/${name}`);
      if (!file) continue;
      let checksum = 0;
      for await (const bytes of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        checksum = crc32(bytes, checksum);
        await whileWriting(cudaFolder(), () => appendFile(path.join(folder, file), bytes));
      }
      if (checksum !== entry.crc32) throw new Error(`${file} does not match its checksum`);
      missing.delete(file);
    }
    if (missing.size > 0) throw new Error(`it lacks ${[...missing].join(" and ")}`);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`The package with ${NAME} cannot be used: ${getErrorMessage(error)}. Try again.`);
  }
}
