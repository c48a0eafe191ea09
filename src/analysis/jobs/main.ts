/** The thread that runs a job, and perhaps another after it. */
import { getHeapStatistics } from "node:v8";
import { parentPort } from "node:worker_threads";
import { packError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { type JobRequest, JOBS } from "./jobs";

const post = (message: object) => parentPort?.postMessage(message);

function measureHeldBytes(): number {
  const { total_heap_size: heap, external_memory: buffers } = getHeapStatistics();
  return heap + buffers;
}

parentPort?.on("message", ({ name, input }: JobRequest) => {
  /** `runJob` has matched the input to the name. */
  const job = JOBS[name] as (input: unknown, task: TaskContext, emit: (part: unknown) => void) => unknown;
  Promise.resolve()
    .then(() => job(input, { onProgress: (progress) => post({ progress }) }, (part) => post({ part })))
    .then(
      (result) => post({ result, heldBytes: measureHeldBytes() }),
      (error: unknown) => post({ error: packError(error) }),
    );
});
