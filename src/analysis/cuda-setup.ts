import { cudaFolder } from "../engine/cuda";
import { CUDA_ARCHIVES } from "../engine/cuda-archives";
import { downloadCuda } from "../engine/cuda-download";
import type { DownloadHost } from "../store/hub/repository";

/** Downloads what CUDA lacks, and says what is left to the user. */
export async function setUpCuda(host: DownloadHost): Promise<string> {
  await downloadCuda(CUDA_ARCHIVES, host);
  return `CUDA is set up in ${cudaFolder()}. All else that it needs is NVIDIA's driver, version 580 or later.`;
}
