/** Preloaded into the product's processes. In an engine it stands before onnxruntime: see runtime.ts. */
const { appendFileSync, readFileSync } = require("node:fs");
const path = require("node:path");
const process = require("node:process");
const { parentPort } = require("node:worker_threads");

// A worker has no arguments yet, but it has a copy of its process's environment.
if (/engine.main\.js$/.test(process.argv[1] ?? "")) process.env.RUNTIME_IN_ENGINE = "1";

if (process.env.RUNTIME_IN_ENGINE && parentPort) {
  const { InferenceSession } = require("onnxruntime-node");
  const at = (name) => path.join(process.env.RUNTIME_FOLDER, name);
  const { create } = InferenceSession;
  const { run } = InferenceSession.prototype;

  InferenceSession.create = (model, options) =>
    create.call(InferenceSession, model, {
      ...options,
      executionProviders: ["cpu"],
      preferredOutputLocation: undefined,
    });

  InferenceSession.prototype.run = function (feeds, ...rest) {
    if (feeds.ids) {
      const [traces, length] = feeds.ids.dims;
      if (traces * length > Number(readFileSync(at("room"), "utf8")))
        return Promise.reject(new Error("Failed to allocate memory for requested buffer"));
      appendFileSync(at("passes"), `${traces * length}\n`);
    }
    return run.call(this, feeds, ...rest);
  };
}
