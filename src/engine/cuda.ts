import { existsSync } from "node:fs";
import path from "node:path";
import { version } from "onnxruntime-node/package.json";
import { cacheFolder } from "../store/paths";
import { CUDA_PROVIDER, type CudaArchive } from "./cuda-archives";
import type { Precision } from "./devices";

export const RUNTIME_FILE = "libonnxruntime.so.1";

/** In the cache, so that it outlives an update of the extension, and the command line shares it. */
export function cudaFolder(): string {
  return path.join(cacheFolder(), "cuda", version);
}

export function isInstalled({ origin, files }: CudaArchive): boolean {
  const needed = origin === "nuget" ? [RUNTIME_FILE, ...files] : files;
  return needed.every((file) => existsSync(path.join(cudaFolder(), file)));
}

export function hasCudaProvider(): boolean {
  return isInstalled(CUDA_PROVIDER);
}

/** onnxruntime looks for providers beside its own library, so the engine is made to load the copy that lies with them. */
export function cudaEnvironment(precision: Precision): NodeJS.ProcessEnv {
  return {
    // CUDA would otherwise round the factors of each fp32 product to 10 bits. Under `fast`, that is how the SAE is run.
    ...(precision === "exact" && { NVIDIA_TF32_OVERRIDE: "0" }),
    ...(hasCudaProvider() && {
      LD_LIBRARY_PATH: [cudaFolder(), process.env.LD_LIBRARY_PATH].filter(Boolean).join(path.delimiter),
    }),
  };
}
