/** A recurrent state cannot be cut short. Invariant 2 holds all the same, and little is read twice. */
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { EngineProcess } from "../../src/engine/engine-process";
import { buildEnginePlan } from "../../src/engine/plan";
import { shortenForCheck } from "../../src/engine/self-check";
import { describeNetwork } from "../../src/models/architectures";
import { isLinear } from "../../src/models/network";
import { fixture, readJsonFile } from "../support/files";
import { open } from "../support/lens";
import { checkRewinding, readFrom } from "../support/rewinding";

const CPU = { device: "cpu", precision: "exact", attention: "fused", weights: "converted" };
let plan;

beforeAll(async () => {
  plan = buildEnginePlan((await open({ model: fixture("models", "qwen3_5"), hook: "final_norm" })).lens);
});

async function start() {
  const engine = await EngineProcess.start(plan, CPU);
  onTestFinished(() => engine.stop());
  return engine;
}

const count = (length, first = 0) => Array.from({ length }, (_, at) => (first + 7 * at) % 400);

test("after any edits, chunks and cancellations, a sequence has the numbers that it has when read whole", async () => {
  await checkRewinding(await start(), 40);
});

test("typing at the end of a long text reads a chunk again once, and then only the last tokens", async () => {
  const engine = await start();
  await readFrom(engine, count(90), 0, 6);
  const costs = [];
  for (const typed of [[1], [2], [2, 3], [2, 4], [2, 4, 5]])
    costs.push((await readFrom(engine, [...count(89), ...typed], 88 + typed.length, 6)).tokensRead);
  expect(costs).toEqual([6, 1, 1, 1, 1]);
});

test("a prompt that many long traces share is not read for each of them", async () => {
  const engine = await start();
  const costs = [];
  for (const first of [100, 200, 300, 350])
    costs.push((await readFrom(engine, [...count(21), ...count(70, first)], first > 100 ? 21 : 0, 4)).tokensRead);
  expect(costs.slice(2)).toEqual([70, 70]);
});

test("a device's self-check of a large model reaches its first block of full attention", () => {
  const config = readJsonFile(fixture("models", "qwen3_5-text", "config.json"));
  const sizes = { hidden_size: 4096, intermediate_size: 12_288, num_hidden_layers: 32, layer_types: null };
  const network = describeNetwork({ ...config, ...sizes, full_attention_interval: 4 }, "9B");
  const { blocks } = shortenForCheck({ network, readouts: [{ hooks: [] }] }).network;
  expect(blocks.map(({ attention }) => isLinear(attention))).toEqual([true, false]);
});
