/** Unpacking takes as long as all else that is done with a reply, and would hold up a hover, so it has threads of its own. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { installPath } from "../../store/paths";
import type { PackedTensor } from "./wire";

export interface UnpackRequest {
  /** Its data is handed over. */
  readonly tensor: PackedTensor;
  readonly ids: ArrayLike<number>;
}

export type Fault = "damaged" | "not finite" | "restarted";

/** [tokens, width] for each layer. */
export type Unpacked = Float32Array[] | Fault;

interface Thread {
  readonly worker: Worker;
  readonly waiting: { readonly resolve: (result: Unpacked) => void; readonly reject: (error: Error) => void }[];
  idle?: NodeJS.Timeout;
}

/** More would only wait for the thread that takes their results in. */
const MOST_THREADS = 2;

/** A thread keeps the memory of its largest reply, so one that is idle ends. */
const IDLE_MS = 10_000;

const threads = new Set<Thread>();

export function unpack(request: UnpackRequest): Promise<Unpacked> {
  const leastBusy = [...threads].sort((a, b) => a.waiting.length - b.waiting.length).at(0);
  const isFull = threads.size >= Math.min(MOST_THREADS, availableParallelism() - 1);
  const { worker, waiting, idle } = leastBusy && (isFull || leastBusy.waiting.length === 0) ? leastBusy : startThread();
  clearTimeout(idle);
  worker.ref();
  return new Promise((resolve, reject) => {
    const { buffer } = request.tensor.packed;
    // A small buffer lies in Node's pool, with others.
    worker.postMessage(request, buffer.byteLength > Buffer.poolSize ? [buffer] : []);
    waiting.push({ resolve, reject });
  });
}

function startThread(): Thread {
  const worker = new Worker(installPath("dist", "vllm", "unpack-thread.js"), { execArgv: [] });
  const thread: Thread = { worker, waiting: [] };
  worker.on("message", (result: Unpacked) => {
    thread.waiting.shift()?.resolve(result);
    if (thread.waiting.length > 0) return;
    worker.unref();
    thread.idle = setTimeout(() => (threads.delete(thread), void worker.terminate()), IDLE_MS).unref();
  });
  worker.on("error", (error: Error) => {
    threads.delete(thread);
    for (const { reject } of thread.waiting.splice(0)) reject(error);
  });
  threads.add(thread);
  return thread;
}
