import type { InferenceSession } from "onnxruntime-node";
import { keepsKvCache } from "../devices";
import type { OnnxModel } from "../graph/builder";
import { isPresentName } from "../graph/names";
import type { Backend } from "../messages";
import { createSession } from "./session";

/** Runs one ONNX model. `feed` is given the names of its inputs. With `dropsPresent`, the KV cache is not fetched. */
export type Stage = (
  feed: (wanted: readonly string[]) => InferenceSession.FeedsType,
  dropsPresent?: boolean,
) => Promise<InferenceSession.ReturnType>;

/** Where weights are streamed, the model is loaded for each run, and released after it. */
export async function openStage(model: OnnxModel, backend: Backend, takesTurns: boolean): Promise<Stage> {
  const kept = backend.weights === "streamed" ? undefined : await createSession(model, backend, takesTurns);
  return async (feed, dropsPresent) => {
    const session = kept ?? (await createSession(model, backend));
    try {
      const feeds = feed(session.inputNames);
      if (!dropsPresent) return await session.run(feeds);
      if (!keepsKvCache(backend.device))
        return await session.run(
          feeds,
          session.outputNames.filter((name) => !isPresentName(name)),
        );
      // A session with outputs on the device has to be asked for all of them.
      const outputs = await session.run(feeds);
      for (const name of session.outputNames.filter(isPresentName)) outputs[name].dispose();
      return outputs;
    } finally {
      if (!kept) await session.release();
    }
  };
}
