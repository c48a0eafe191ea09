/** The thread on which onnxruntime runs. It answers one request after another. */
import { parentPort } from "node:worker_threads";
import type { InferenceSession } from "onnxruntime-node";
import { packError } from "../../store/errors";
import type { EngineReply, EngineRequest, Results } from "../messages";
import { convertWeights } from "./convert";
import { embed, loadEncoder } from "./embed";
import { Runner } from "./runner";
import { openDevice } from "./session";

let runner: Runner | undefined;
let encoder: InferenceSession | undefined;
let queue = Promise.resolve();

async function handleRequest(request: EngineRequest): Promise<Results[keyof Results]> {
  if (request.kind === "load") {
    runner = await Runner.load(request.plan, request.backend);
    return undefined;
  }
  if (request.kind === "open device") return openDevice(request.device);
  if (request.kind === "convert") return convertWeights(request.convert);
  if (request.kind === "load encoder") {
    encoder = await loadEncoder(request.file);
    return undefined;
  }
  if (request.kind === "embed") {
    if (!encoder) throw new Error("No encoder is loaded.");
    return embed(encoder, request.sequences);
  }
  if (!runner) throw new Error("No lens is loaded.");
  switch (request.kind) {
    case "advance":
      return runner.advance(request.advance, request.caller);
    case "together":
      return runner.readTogether(request.sequences, request.caller);
    case "step":
      return runner.step(request.step, request.caller);
    case "predict":
      return runner.requireHead().predict(request.predict);
    case "distributions":
      return runner.requireHead().readDistributions(request.residuals);
    case "encode":
      return runner.encode(request.activations);
    case "release":
      runner.release(request.id);
      return undefined;
  }
}

function answer(request: EngineRequest): Promise<EngineReply> {
  return handleRequest(request).then(
    (result) => ({ result }),
    (error: unknown) => ({ error: packError(error) }),
  );
}

/** A chunk's activations are handed over, not copied. */
function listBuffers(reply: EngineReply): ArrayBuffer[] {
  if (!("result" in reply && reply.result && "activations" in reply.result)) return [];
  return [...new Set(reply.result.activations.map(({ buffer }) => buffer as ArrayBuffer))];
}

parentPort?.on("message", (request: EngineRequest) => {
  queue = queue.then(async () => {
    const reply = await answer(request);
    parentPort?.postMessage(reply, listBuffers(reply));
  });
});
