/** All that CUDA needs but the driver. */

export interface CudaArchive {
  /** The provider comes from the NuGet feed that onnxruntime-node names, and the rest from NVIDIA's redistributables. */
  readonly origin: "nuget" | "nvidia";
  readonly name: string;
  readonly version: string;
  readonly bytes: number;
  readonly sha256: string;
  /** The libraries that are taken from it, by the names under which they are loaded. */
  readonly files: readonly string[];
}

export const CUDA_PROVIDER: CudaArchive = {
  origin: "nuget",
  name: "microsoft.ml.onnxruntime.gpu.linux",
  version: "1.31.1",
  bytes: 244_926_281,
  sha256: "cfb5315b87f812d8d91194075eb4aab3cbfd97a932f2b56c9bfa41e36087c4a2",
  files: ["libonnxruntime_providers_shared.so", "libonnxruntime_providers_cuda.so"],
};

/** NVIDIA's are those of its `redistrib_13.0.2.json`, as the provider is built for CUDA 13.0. */
export const CUDA_ARCHIVES: readonly CudaArchive[] = [
  CUDA_PROVIDER,
  {
    origin: "nvidia",
    name: "cuda_cudart",
    version: "13.0.96",
    bytes: 1_487_960,
    sha256: "25b8071951baba827be1580b841d363464f6ee6c39f48d33a81646f90cc95ed1",
    files: ["libcudart.so.13"],
  },
  {
    origin: "nvidia",
    name: "libcurand",
    version: "10.4.0.35",
    bytes: 86_175_028,
    sha256: "ee0dbf473998050bda876cb945634bec87d44b90b05a5550e9c2499ab7c1a5c3",
    files: ["libcurand.so.10"],
  },
  // Nothing links to it, but cuBLAS opens it when it wants to compile a kernel.
  {
    origin: "nvidia",
    name: "cuda_nvrtc",
    version: "13.0.88",
    bytes: 116_779_532,
    sha256: "00038aac08e1dba6f1933237dbfb217ac6452ae24fab970edcac808f103ca64b",
    files: ["libnvrtc.so.13", "libnvrtc-builtins.so.13.0"],
  },
  {
    origin: "nvidia",
    name: "libcublas",
    version: "13.1.0.3",
    bytes: 838_952_932,
    sha256: "88bc951efd906032a371153ca61975e0d9c4761e4012169169a6b3a47931606e",
    files: ["libcublas.so.13", "libcublasLt.so.13"],
  },
];
