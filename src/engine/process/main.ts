/**
 * The engine process. onnxruntime can crash, so it runs nowhere else. It also blocks its thread, for minutes at worst,
 * so this one only passes messages on: one run's result goes out while the next run is in progress.
 */
import path from "node:path";
import { Worker } from "node:worker_threads";
import type { Addressed, EngineReply, EngineRequest } from "../messages";

const threads = new Map<number | undefined, Worker>();

function findThread(worker?: number): Worker {
  const known = threads.get(worker);
  if (known) return known;
  const thread = new Worker(path.join(__dirname, "worker.js"));
  thread.on("message", (reply: EngineReply) => process.send?.({ ...reply, worker }, () => undefined));
  threads.set(worker, thread);
  return thread;
}

findThread();
process.title = "tracescope-engine";
process.on("message", (request: Addressed<EngineRequest>) => findThread(request.worker).postMessage(request));
// With its parent gone it has no one to work for. An exit would wait for the run, and hold the model's memory meanwhile.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
