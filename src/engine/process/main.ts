/**
 * The engine process. onnxruntime can crash, so it runs nowhere else. It also blocks its thread, for minutes at worst,
 * so this one only passes messages on: one run's result goes out while the next run is in progress.
 */
import path from "node:path";
import { Worker } from "node:worker_threads";
import type { EngineReply, EngineRequest } from "../messages";

const worker = new Worker(path.join(__dirname, "worker.js"));

process.title = "tracescope-engine";
process.on("message", (request: EngineRequest) => worker.postMessage(request));
worker.on("message", (reply: EngineReply) => process.send?.(reply, () => undefined));
// With its parent gone it has no one to work for. An exit would wait for the run, and hold the model's memory meanwhile.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
