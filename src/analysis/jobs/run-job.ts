import { on } from "node:events";
import { SHARE_ENV, Worker } from "node:worker_threads";
import { unpackError } from "../../store/errors";
import { installPath } from "../../store/paths";
import type { TaskContext } from "../../store/progress";
import type { JobInput, JobMessage, JobName, JobRequest, JobPart, JobResult } from "./jobs";

/** To start a thread takes longer than most jobs do, and one often follows another, so the last thread waits a while. */
const SPARE = { milliseconds: 30_000, mostBytes: 64e6 };

let spare: { readonly worker: Worker; readonly timer: NodeJS.Timeout } | undefined;

/** Runs a job on a thread of its own, which cancelling simply ends. */
export async function runJob<Name extends JobName>(
  name: Name,
  input: JobInput<Name>,
  { signal, onProgress }: TaskContext = {},
  onPart?: (part: JobPart<Name>) => void,
): Promise<JobResult<Name>> {
  const worker = takeSpare() ?? startThread();
  let isReusable = false;
  try {
    const messages = on(worker, "message", { signal, close: ["exit"] }) as AsyncIterable<[JobMessage<Name>]>;
    worker.postMessage({ name, input } satisfies JobRequest<Name>);
    for await (const [message] of messages) {
      if ("result" in message) {
        isReusable = message.heldBytes <= SPARE.mostBytes;
        return message.result;
      }
      if ("error" in message) throw unpackError(message.error);
      if ("part" in message) onPart?.(message.part);
      else onProgress?.(message.progress);
    }
    throw new Error(`The job ${name} ended without a result.`);
  } finally {
    if (isReusable && !spare) keepSpare(worker);
    // It may hold a file of the caller's, which must not be closed while it still writes.
    else await worker.terminate();
  }
}

function startThread(): Worker {
  return new Worker(installPath("dist", "jobs", "main.js"), {
    env: SHARE_ENV,
    execArgv: [],
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
  });
}

function keepSpare(worker: Worker): void {
  spare = { worker, timer: setTimeout(() => void takeSpare()?.terminate(), SPARE.milliseconds).unref() };
  worker.unref();
}

function takeSpare(): Worker | undefined {
  const { worker, timer } = spare ?? {};
  spare = undefined;
  clearTimeout(timer);
  worker?.ref();
  return worker;
}
