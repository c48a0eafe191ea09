import { on } from "node:events";
import { Worker } from "node:worker_threads";
import { unpackError } from "../../store/errors";
import { installPath } from "../../store/paths";
import type { TaskContext } from "../../store/progress";
import type { JobInput, JobMessage, JobName, JobRequest, JobPart, JobResult } from "./jobs";

/** Runs a job on a thread of its own, which cancelling simply ends. */
export async function runJob<Name extends JobName>(
  name: Name,
  input: JobInput<Name>,
  { signal, onProgress }: TaskContext = {},
  onPart?: (part: JobPart<Name>) => void,
): Promise<JobResult<Name>> {
  const workerData: JobRequest<Name> = { name, input };
  const worker = new Worker(installPath("dist", "jobs", "main.js"), {
    workerData,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
  });
  try {
    for await (const [message] of on(worker, "message", { signal, close: ["exit"] }) as AsyncIterable<
      [JobMessage<Name>]
    >) {
      if ("result" in message) return message.result;
      if ("error" in message) throw unpackError(message.error);
      if ("part" in message) onPart?.(message.part);
      else onProgress?.(message.progress);
    }
    throw new Error(`The job ${name} ended without a result.`);
  } finally {
    // It may hold a file of the caller's, which must not be closed while it still writes.
    await worker.terminate();
  }
}
