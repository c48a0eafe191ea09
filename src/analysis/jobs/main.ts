/** The thread that runs one job. */
import { parentPort, workerData } from "node:worker_threads";
import { packError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { type JobRequest, JOBS } from "./jobs";

const post = (message: object) => parentPort?.postMessage(message);
const { name, input } = workerData as JobRequest;
/** `runJob` has matched the input to the name. */
const job = JOBS[name] as (input: unknown, task: TaskContext, emit: (part: unknown) => void) => unknown;

Promise.resolve()
  .then(() => job(input, { onProgress: (progress) => post({ progress }) }, (part) => post({ part })))
  .then(
    (result) => post({ result }),
    (error: unknown) => post({ error: packError(error) }),
  );
