import { getErrorMessage } from "../store/errors";
import { isOutOfMemory } from "./memory";

const SET_UP = 'run "Set Up CUDA" under "Check Setup…", or tracescope doctor --cuda';

/** The patterns are the words of the dynamic linker, the CUDA runtime and Dawn. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/libcuda\.so\.1: cannot open/, "NVIDIA's driver is not installed"],
  [/driver version is insufficient/, "NVIDIA's driver is too old: CUDA 13 needs version 580 or later"],
  [/no CUDA-capable device/, "the driver finds no NVIDIA GPU, or CUDA_VISIBLE_DEVICES hides it"],
  [/no kernel image is available/, "onnxruntime has no kernels for this generation of GPU"],
  [/busy or unavailable/, "another program has exclusive use of the GPU"],
  [/libcu\S+: cannot open/, `NVIDIA's libraries are missing (${SET_UP})`],
  [/Failed to load shared library|libonnxruntime_providers\S+: cannot open/, `it is not set up (${SET_UP})`],
  [/libvulkan\S*: cannot open|adapter/i, "no graphics driver offers a GPU"],
  [/requires f16/, "the GPU or its driver has no fp16"],
];

/** Why a device failed, in a few words. onnxruntime wraps a cause in the paths and signatures of its own source. */
export function explainFailure(error: unknown): string {
  if (isOutOfMemory(error)) return "it has too little free memory";
  const message = getErrorMessage(error);
  return CAUSES.find(([pattern]) => pattern.test(message))?.[1] ?? message.replace(/\s+/g, " ").slice(-200);
}
