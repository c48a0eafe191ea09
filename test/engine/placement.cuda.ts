/** Runs onnxruntime's real CUDA provider over scripts/pretend-cuda, so no value or time here means anything. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { fromBinary } from "@bufbuild/protobuf";
import { ModelProtoSchema } from "onnx-buf";
import { InferenceSession } from "onnxruntime-node";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { usePretendCuda } from "../../scripts/pretend-cuda/traffic";
import { DeviceChecker } from "../../src/engine/device-check";
import { buildHead, buildStages } from "../../src/engine/graph/stages";
import { buildEnginePlan } from "../../src/engine/plan";
import { Reader } from "../../src/readings/reader";
import { LocalSource } from "../../src/sources/local";
import { expected } from "../support/expected";
import { fixture, scratchFolder } from "../support/files";
import { analyse, buildWholePlan, MODELS, open, TINY, TINY_HOOK } from "../support/lens";

const BACKENDS = [
  { device: "cuda", precision: "exact", attention: "standard", weights: "converted" },
  { device: "cuda", precision: "exact", attention: "plain", weights: "16-bit" },
  { device: "cuda", precision: "fast", attention: "fused", weights: "converted" },
];

/** onnxruntime puts a copy at each edge between a node on the CPU and one on the GPU. */
async function listCopies({ bytes, folder }) {
  const optimizedModelFilePath = path.join(scratchFolder(), "placed.onnx");
  const extra = { session: { model_external_initializers_file_folder_path: folder } };
  const options = { executionProviders: ["cuda"], optimizedModelFilePath, extra, logSeverityLevel: 4 };
  await (await InferenceSession.create(bytes, options)).release();
  const { node } = fromBinary(ModelProtoSchema, readFileSync(optimizedModelFilePath)).graph;
  return node.filter(({ opType }) => opType.startsWith("Memcpy")).flatMap(({ input }) => input);
}

const countCopies = async (parts, backend) =>
  listCopies(buildStages(buildEnginePlan((await open(parts)).lens), backend)[0]);

describe.each(BACKENDS)("at $precision precision with the $attention kernel, no node is on the CPU", (backend) => {
  test.each(MODELS)("for %s", async (name) => {
    expect(await countCopies({ model: fixture("models", name), hook: "final_norm" }, backend)).toEqual([]);
  });

  test.each(["standard", "jumprelu", "gated", "topk-layer-norm", "sparsify-groupmax", "sparsify-transcoder"])(
    "for the SAE %s",
    async (name) => {
      const { facts } = expected(`sae-${name}`);
      expect(
        await countCopies({ model: fixture("models", facts.model), sae: fixture("saes", facts.path) }, backend),
      ).toEqual([]);
    },
  );

  test("with adapters, or with the head", async () => {
    const adapters = [fixture("adapters", "lora"), fixture("adapters", "dora")];
    const plan = await buildWholePlan({ ...TINY, adapters });
    for (const model of [...buildStages(plan, backend), buildHead(plan, backend)])
      expect(await listCopies(model)).toEqual([]);
  });
});

test("the fused kernel in fp32, which falls to the CPU, is seen to", async () => {
  expect(await countCopies(TINY, { ...BACKENDS[0], attention: "fused" })).not.toEqual([]);
});

test("a provider that computes nothing fails the self-check", async () => {
  await expect(analyse(await open({ ...TINY, device: "cuda" }), "text")).rejects.toThrow("CUDA does not match the CPU");
});

test("a trace that grows is read whole each time, and no keys or values pass between host and device", async () => {
  const measure = usePretendCuda(scratchFolder());
  vi.spyOn(DeviceChecker.prototype, "recall").mockResolvedValue({
    verdict: "agrees",
    attention: "standard",
    error: 0,
    speed: 9,
  });
  vi.spyOn(DeviceChecker.prototype, "startConfirmed").mockImplementation((_, start) => start());
  onTestFinished(() => vi.restoreAllMocks());
  const source = await LocalSource.open((await open({ model: TINY.model, hook: TINY_HOOK })).lens, { device: "cuda" });
  onTestFinished(() => source.dispose());
  await source.start();

  const reader = new Reader(source);
  for (const length of [40, 80]) {
    const tokens = Array.from({ length }, (_, id) => ({ id }));
    const { toDevice, toHost } = await measure(() =>
      reader.read({ tokens, leadingSpecials: 0 }, { priority: "screen" }),
    );
    // A token has 32 activations. Its id and its rotation are 17 values, and its keys and values would be 128.
    expect(toHost).toBe(4 * 32 * length);
    expect(toDevice).toBeLessThan(4 * 32 * length);
  }
});
