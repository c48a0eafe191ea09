import { availableParallelism, totalmem } from "node:os";
import { isLinear, listAttentions, type Network } from "../models/network";
import { sum } from "../stats/summary";
import { bytesFromEnvironment } from "../store/environment";
import { getErrorMessage } from "../store/errors";
import { valueCount } from "../store/tensors/tensor";
import { getStateShapes } from "./graph/linear-attention";
import type { Backend, Plan, WeightMode } from "./messages";
import { convertedBytes } from "./plan";

/** The rest is for the conversion itself, the KV cache, the editor and everything else that is running. */
const SHARE_FOR_WEIGHTS = 0.5;

/** A pass holds their KV cache up to three times over. */
const SHARE_FOR_REPLIES = 0.05;

/** What a GPU is taken to have free where its driver does not say. */
const USUAL_GPU_BYTES = 4e9;

/** The rest of what the weights leave is for the allocator's waste. */
const SHARE_FOR_A_RUN = 0.5;

/** A GPU's run is never sized below this: it is cut further only if it fails. */
const FEWEST_GPU_TOKENS = 256;

/** The most values in one tensor of a run. CUDA's kernels count in 32 bits, and a WebGPU buffer may end at 256 MB. */
const MOST_VALUES = { cuda: 2 ** 30, others: 2 ** 26 };

/** One run's activations pass to the client as one message. */
const MOST_VALUES_SENT = 2 ** 27;

/** Each worker holds a copy of the weights. */
const MOST_WORKERS = 4;
const MOST_WORKER_BYTES = 256e6;
const WORKER_OVERHEAD_BYTES = 200e6;

/** As CUDA, cuBLAS, Dawn, DirectML and onnxruntime's arena say it. */
const OUT_OF_MEMORY =
  /out of (device )?memory|OUT_?OF_?(DEVICE_)?MEMORY|ALLOC_FAILED|Failed to allocate|bad_alloc|exceeds the max buffer size|8007000E/i;

export function isOutOfMemory(error: unknown): boolean {
  return OUT_OF_MEMORY.test(getErrorMessage(error));
}

/** The machine's memory, or less where a container or TRACESCOPE_MEMORY_GB allows less. */
export function memoryBytes(): number {
  return bytesFromEnvironment("TRACESCOPE_MEMORY_GB") ?? Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

export function fitsInMemory(weightBytes: number): boolean {
  return weightBytes <= SHARE_FOR_WEIGHTS * memoryBytes();
}

/** @param freeBytes On a GPU, where it is known. */
export function chooseWeightMode(
  plan: Plan,
  { device, precision }: Pick<Backend, "device" | "precision">,
  freeBytes = USUAL_GPU_BYTES,
): WeightMode {
  const bytes = convertedBytes(plan);
  if (device === "cpu")
    return fitsInMemory(precision === "fast" ? bytes / 4 : bytes) || plan.isSaeOnly ? "converted" : "streamed";
  const fits = fitsInMemory(bytes) && bytes <= SHARE_FOR_WEIGHTS * freeBytes;
  return fits || precision === "fast" ? "converted" : "16-bit";
}

/** How many traces are best read side by side. A larger model's products keep all the cores busy by themselves. */
export function countWorkers(plan: Plan, { device, precision, weights }: Backend): number {
  const bytes = convertedBytes(plan) / (precision === "fast" ? 4 : 1);
  const workers = Math.min(MOST_WORKERS, availableParallelism());
  const isSmall = bytes <= MOST_WORKER_BYTES && fitsInMemory((workers + 1) * (bytes + WORKER_OVERHEAD_BYTES));
  return device === "cpu" && weights === "converted" && isSmall ? workers : 1;
}

/** The most tokens that one run may have. */
export function countTokensThatFit(plan: Plan, backend: Backend, freeBytes = USUAL_GPU_BYTES): number {
  const { network, readouts } = plan;
  const features = sum(readouts.map(({ sae }) => sae?.network.features ?? 1));
  const hidden = Math.max(
    network.width,
    network.layerEmbedding?.table.shape[1] ?? 0,
    ...network.blocks.map(({ mlp }) => mlp.up.weight.shape[0]),
    ...network.blocks.map(({ attention }) => sum(attention.projections.map(({ weight }) => weight.shape[0]))),
  );
  const hooked = sum(readouts.flatMap(({ hooks }) => hooks.map(({ width }) => width)));
  const isCuda = backend.device === "cuda";
  // Elsewhere, scores that are too many are an error, after which the run is halved.
  const scores =
    isCuda && backend.attention === "plain" ? listAttentions(network).map(({ heads }) => heads * network.context) : [];
  const widest = Math.max(features, hidden, ...scores);
  const addressable = Math.ceil(Math.min(MOST_VALUES[isCuda ? "cuda" : "others"] / widest, MOST_VALUES_SENT / hooked));
  if (backend.device === "cpu") return addressable;

  const weightBytes = convertedBytes(plan) / (backend.precision === "exact" && backend.weights === "converted" ? 1 : 2);
  // The widest tensors that are alive at once, and all that a run gives back.
  const tokenBytes = 4 * (4 * hidden + 4 * features + 2 * countKvValues(network) + hooked);
  const fitting = Math.floor((SHARE_FOR_A_RUN * (freeBytes - weightBytes)) / tokenBytes);
  return Math.min(addressable, Math.max(FEWEST_GPU_TOKENS, fitting));
}

/** For each token. */
function countKvValues(network: Network): number {
  const owners = listAttentions(network).filter(({ kvBlock }) => kvBlock === undefined);
  return sum(owners.map(({ keyValueHeads, headDim }) => 2 * keyValueHeads * headDim));
}

/** For each sequence, however long. */
function countStateValues({ blocks }: Network): number {
  const attentions = blocks.map(({ attention }) => attention).filter(isLinear);
  return sum(attentions.flatMap((attention) => Object.values(getStateShapes(attention)).map(valueCount)));
}

/** How many replies of this many tokens, prompt included, have room for their KV cache. It is at least one. */
export function repliesThatFit(network: Network, tokens: number): number {
  const replyBytes = 4 * (countKvValues(network) * tokens + countStateValues(network));
  return Math.max(1, Math.floor((SHARE_FOR_REPLIES * memoryBytes()) / replyBytes));
}
