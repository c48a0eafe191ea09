import { availableParallelism } from "node:os";
import { InferenceSession } from "onnxruntime-node";
import { type Device, keepsKvCache } from "../devices";
import { GraphBuilder, type OnnxModel } from "../graph/builder";
import { isPresentName } from "../graph/names";
import type { Backend } from "../messages";

/** @param takesTurns Set where another session runs between this one's runs. Its idle threads would spin on the other's cores. */
export async function createSession(
  { bytes, folder, outputs, staysMapped }: OnnxModel,
  { device, weights, threads }: Pick<Backend, "device" | "weights" | "threads">,
  takesTurns = false,
): Promise<InferenceSession> {
  const onDevice = keepsKvCache(device) ? outputs.filter(isPresentName) : [];
  return InferenceSession.create(bytes, {
    executionProviders: [device],
    ...(onDevice.length > 0 && {
      preferredOutputLocation: Object.fromEntries(onDevice.map((name) => [name, "gpu-buffer" as const])),
    }),
    extra: {
      session: {
        model_external_initializers_file_folder_path: folder,
        force_spinning_stop: takesTurns ? "1" : "0",
        disable_prepacking: staysMapped ? "1" : "0",
      },
      // By default a matrix over 1 GiB is not converted once, but in each run.
      optimization: { constant_folding_max_output_size_in_bytes: "0" },
    },
    // The default counts the machine's cores, not those that this process may use.
    intraOpNumThreads: threads ?? availableParallelism(),
    // A memory pattern is planned for each new shape, and no two chunks have the same one.
    enableMemPattern: false,
    // An arena would keep each converted matrix's memory, and grows by doubling: Electron ends a process that asks for 2 GB at once.
    enableCpuMemArena: weights !== "streamed" && !process.versions.electron,
    logSeverityLevel: 4,
  });
}

/** Fails where the device's provider or driver does. It needs no lens, and so takes a moment. */
export async function openDevice(device: Device): Promise<undefined> {
  const graph = new GraphBuilder();
  graph.output("output", graph.op("Relu", [graph.input("input", "float32", [1])]));
  await (await createSession(graph.serialize(), { device, weights: "converted" })).release();
}
