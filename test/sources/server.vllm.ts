/** Against a real vLLM with vllm-lens, which has to be on the PATH. With RECORD=1 its replies are kept for `npm test`. */
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startVllm } from "../../scripts/bench/start-vllm";
import { BUNDLED_HOOK, BUNDLED_MODEL } from "../../src/lenses/bundled";
import { SafetensorsWriter } from "../../src/store/tensors/safetensors-writer";
import { ANSWERS, checkAnswers, checkSteering } from "../support/answers";
import { expected, worstError } from "../support/expected";
import { scratchFolder, writeFile } from "../support/files";
import { analyse, getActivations, open, weights } from "../support/lens";
import { MOE, startRecorder } from "../support/vllm";
import { testBundledModel, testMixtureOfExperts } from "./vllm-cases";

/** For the tests of the enclosing block. `direct` is its own address, and what is asked there is not recorded. */
function useVllm(name, listArguments) {
  const [server, releases] = [{}, []];
  beforeAll(async () => {
    const { origin, stop } = await startVllm(await listArguments());
    releases.push(stop);
    server.direct = origin;
    server.recorder = await startRecorder(name, origin, (release) => releases.push(release));
  });
  afterAll(async () => {
    if (process.env.RECORD && server.recorder?.requests.length > 0) server.recorder.save();
    for (const release of releases) await release();
  });
  return server;
}

async function writeLora() {
  const config = {
    peft_type: "LORA",
    r: 8,
    lora_alpha: 16,
    target_modules: ["down_proj"],
    base_model_name_or_path: BUNDLED_MODEL,
  };
  const folder = path.dirname(writeFile("adapter_config.json", config, scratchFolder()));
  const writer = new SafetensorsWriter(path.join(folder, "adapter_model.safetensors"));
  for (const [part, rows, columns] of [
    ["A", 8, 1536],
    ["B", 576, 8],
  ]) {
    const values = Float32Array.from(weights(rows * columns), (value, at) => 0.3 * Math.sin(value * at));
    await writer.append(`base_model.model.model.layers.9.mlp.down_proj.lora_${part}.weight`, values, columns);
  }
  await writer.finish({}).finally(() => writer.dispose());
  return folder;
}

describe("SmolLM2-135M-Instruct in fp32", () => {
  // The local engine's download serves vLLM too.
  const server = useVllm("smollm2", async () => (await open({}), [BUNDLED_MODEL, "--dtype", "float32"]));
  testBundledModel(() => server.recorder);

  test("a long trace gives transformers' activations", async () => {
    const { facts, tensors } = expected("bundled");
    const rows = getActivations(await analyse(await open({ vllm: server.direct }), facts[2].trace));
    expect(
      worstError(
        facts[2].positions.map((position) => rows[position]),
        tensors[2],
      ),
    ).toBeLessThan(1e-4);
  });

  test("it answers as transformers does, and is steered as by a forward hook", async () => {
    const respondent = await (await open({ vllm: server.direct })).respondent();
    const fact = ANSWERS.bundled.find(({ steered }) => steered.length > 0);
    await checkSteering(respondent, fact, fact.steered[0]);
    await checkAnswers(respondent, fact, 5e-3);
  });
});

describe("SmolLM2-135M-Instruct in bf16, with a LoRA, reading prompts in chunks", () => {
  let lora;
  const server = useVllm("unrecorded", async () => [
    ...[
      BUNDLED_MODEL,
      "--dtype",
      "bfloat16",
      "--max-model-len",
      "512",
      "--max-num-batched-tokens",
      "32",
      "--max-num-seqs",
      "4",
    ],
    ...["--enable-lora", "--lora-modules", `mine=${(lora = await writeLora())}`],
  ]);
  const lens = { model: BUNDLED_MODEL, hook: BUNDLED_HOOK };
  const TEXT = "The letter came late on Monday, and we read it twice. ".repeat(5);

  test("a served LoRA is an adapter", async () => {
    const served = await open({ ...lens, adapters: ["mine"], vllm: server.direct });
    const [adapted, plain] = [await open({ ...lens, adapters: [lora] }), await open(lens)];
    const [own, ...others] = await Promise.all(
      [served, adapted, plain].map(async (one) => getActivations(await analyse(one, TEXT))),
    );
    expect(served.lens.fingerprint).toBe(adapted.lens.fingerprint);
    expect(worstError(own, others[0])).toBeLessThan(0.05);
    expect(worstError(own, others[1])).toBeGreaterThan(0.2);
  });

  test("steering that misses its tokens is an error", async () => {
    const respondent = await (await open({ ...lens, vllm: server.direct })).respondent();
    const branches = [{ seed: 0, steering: Float32Array.from(weights(576)) }];
    const write = (length) =>
      respondent.write({ ids: Array.from({ length }, (_, at) => 500 + at), gap: "" }, branches, {
        temperature: 0,
        maxTokens: 3,
      });
    expect((await write(10))[0].ids).toHaveLength(3);
    await expect(write(50)).rejects.toThrow("did not steer the tokens");
  });
});

describe("a tiny mixture of experts in bf16", () => {
  const server = useVllm("qwen3-moe", () => [MOE, "--served-model-name", "moe"]);
  testMixtureOfExperts(() => server.recorder);
});
