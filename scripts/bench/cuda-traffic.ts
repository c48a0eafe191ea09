import { execFileSync } from "node:child_process";
import { truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { EngineProcess } from "../../src/engine/engine-process";
import type { Plan } from "../../src/engine/messages";
import { describeNetwork } from "../../src/models/architectures";
import { cutAt, hookName } from "../../src/models/hook";
import { listWeights } from "../../src/models/network";
import { installPath } from "../../src/store/paths";
import type { StoredTensor } from "../../src/store/tensors/tensor";
import { byteOffset, formatBytes } from "../../src/store/units";
import { usePretendCuda } from "../pretend-cuda/traffic";
import type { Result } from "./measure";
import { scratch } from "./texts";

const LLAMA_8B = {
  model_type: "llama",
  ...{ hidden_size: 4096, intermediate_size: 14_336, num_attention_heads: 32, num_key_value_heads: 8 },
  ...{ num_hidden_layers: 32, vocab_size: 128_256, max_position_embeddings: 131_072 },
};
const FEATURES = 32_768;
const MOST_TO_HOST = 40e6;

/** To block 16, with a top-k SAE. Every tensor lies at the start of one file of zeros, which takes no disk. */
function makePlan(): Plan {
  const file = path.join(scratch, "zeros");
  writeFileSync(file, "");
  truncateSync(file, 2e9);
  const zeros = (...shape: number[]): StoredTensor => ({ place: { file, offset: byteOffset(0) }, type: "BF16", shape });
  const whole = describeNetwork(LLAMA_8B, "LLAMA_8B");
  const hook = { name: hookName(16, "output"), blocks: 17, width: whole.width };
  const [network, { width }] = [cutAt(whole, [hook]), hook];
  const sae = {
    ...{
      inputWidth: width,
      features: FEATURES,
      subtractsDecoderBias: true,
      activation: { kind: "topk", k: 128 } as const,
    },
    ...{
      encoder: zeros(width, FEATURES),
      encoderBias: zeros(FEATURES),
      decoder: zeros(FEATURES, width),
      decoderBias: zeros(width),
    },
  };
  const tensors = Object.fromEntries(listWeights(network).map(({ name, shape }) => [name, zeros(...shape)]));
  return { network, tensors, updates: [], readouts: [{ hooks: [hook], sae: { network: sae, input: hook } }] };
}

/** What the real CUDA provider copies for whole traces, which needs no GPU. */
export async function cudaTraffic(): Promise<Result[]> {
  execFileSync(installPath("scripts", "pretend-cuda", "build"), { stdio: "inherit" });
  const measure = usePretendCuda(scratch);
  const engine = await EngineProcess.start(makePlan(), {
    device: "cuda",
    precision: "fast",
    attention: "fused",
    weights: "converted",
  });
  const read = (tokens: number) => measure(() => engine.readTogether([new Int32Array(tokens)]));
  const [short, long] = [await read(1024), await read(8192)];
  engine.stop();
  const [shortUpload, longUpload] = [short.toDevice / 1024, long.toDevice / 8192];
  return [
    {
      name: "To the host, for 1,024 tokens of 8B",
      measured: formatBytes(short.toHost),
      target: formatBytes(MOST_TO_HOST),
      isMet: short.toHost <= MOST_TO_HOST,
    },
    {
      name: "To the device, for each token",
      measured: `${shortUpload.toFixed(0)} bytes in a trace of 1,024, and ${longUpload.toFixed(0)} in one of 8,192`,
      target: "no growth",
      isMet: longUpload <= shortUpload,
    },
  ];
}
