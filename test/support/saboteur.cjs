/** Preloaded into the product's processes. It strikes when an engine is given work that is not for the screen. */
const { existsSync, readFileSync, rmSync, writeFileSync } = require("node:fs");
const process = require("node:process");
const { parentPort } = require("node:worker_threads");

const order = process.env.SABOTAGE_FILE;
const pause = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);

const ACTS = {
  "kill the engine": () => process.kill(process.pid, "SIGKILL"),
  // The engine's worker then stays deaf, as it is for as long as onnxruntime runs.
  "kill its parent": () => process.kill(process.ppid, "SIGKILL") && [pause(), pause()],
  stall: pause,
};

// A worker has no arguments yet, but it has a copy of its process's environment.
if (/engine.main\.js$/.test(process.argv[1] ?? "")) process.env.SABOTAGE_ENGINE = "1";

if (order && process.env.SABOTAGE_ENGINE && parentPort) {
  let spared = 0;
  parentPort.on("message", ({ kind, advance }) => {
    if (kind === "load" || advance?.priority === "screen" || !existsSync(order)) return;
    const { act, after } = JSON.parse(readFileSync(order, "utf8"));
    if (spared++ < after) return;
    rmSync(order);
    writeFileSync(`${order}.pid`, String(process.pid));
    ACTS[act]();
  });
}
