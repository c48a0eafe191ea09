export const DEVICES = ["cuda", "dml", "coreml", "webgpu", "cpu"] as const;
export type Device = (typeof DEVICES)[number];

/** `exact` is fp32 throughout. `fast` takes the model's matrix products in 16 bits on a GPU, and in 8 on the CPU. */
export const PRECISIONS = ["exact", "fast"] as const;
export type Precision = (typeof PRECISIONS)[number];

export const DEVICE_CHOICES = ["auto", ...DEVICES] as const;
export type DeviceChoice = (typeof DEVICE_CHOICES)[number];

export const DEVICE_NAMES: Record<Device, string> = {
  cuda: "CUDA",
  dml: "DirectML",
  coreml: "CoreML",
  webgpu: "WebGPU",
  cpu: "CPU",
};

export const GPUS = DEVICES.filter((device) => device !== "cpu");

/** CoreML is left out, as it computes in fp16 and so cannot pass the self-check. */
export const AUTO_GPUS = GPUS.filter((device) => device !== "coreml");

const PLATFORMS: Partial<Record<Device, NodeJS.Platform>> = { cuda: "linux", dml: "win32", coreml: "darwin" };

export function existsHere(device: Device): boolean {
  return (PLATFORMS[device] ?? process.platform) === process.platform;
}

/** Whether the KV cache can stay on the device between runs. onnxruntime-node holds buffers of WebGPU alone. */
export function keepsKvCache(device: Device): boolean {
  return device === "webgpu";
}
