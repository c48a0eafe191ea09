import { expect, test } from "vitest";
import { EngineProcess } from "../../src/engine/engine-process";
import { splitOutputs } from "../../src/engine/graph/split-outputs";
import { drawToken } from "../../src/engine/process/logits";
import { largestError, takeSample, TOLERANCE } from "../../src/engine/self-check";
import { readRows } from "../../src/probes/explain/decoder-rows";
import { ANSWERS } from "../support/answers";
import { fixture } from "../support/files";
import { buildWholePlan, TINY_HOOK } from "../support/lens";

const { logits, cases } = ANSWERS.nucleus;
const DRAWS = 20_000;

async function wholePlan() {
  const lens = { model: fixture("models", "gemma2"), adapters: [fixture("adapters", "tied-head")], hook: TINY_HOOK };
  return buildWholePlan(lens);
}

test.each(cases)(
  "at temperature $temperature and top-p $topP, tokens are drawn as often as in transformers",
  (fact) => {
    const counts = logits.map(() => 0);
    for (let seed = 0; seed < DRAWS; seed++) counts[drawToken(Float32Array.from(logits), fact, seed)]++;
    fact.probabilities.forEach((probability, id) => {
      const deviation = Math.sqrt((probability * (1 - probability)) / DRAWS);
      expect(Math.abs(counts[id] / DRAWS - probability)).toBeLessThanOrEqual(4 * deviation);
    });
  },
);

test("the parts of a large head, and of an adapter's change to it, hold each row once and in order", async () => {
  const plan = await wholePlan();
  const { unembedding } = plan.network.head;
  const buildRows = (tensor) => readRows(tensor, [...Array(tensor.shape.length > 1 ? tensor.shape[0] : 1).keys()]);
  const getContents = async (plans) => {
    const tensors = plans.map(({ tensors, updates }) => {
      const [, { up, magnitude }] = updates.find(
        ([name, { kind }]) => name === unembedding.name && kind === "low rank",
      );
      return [tensors[unembedding.name], up, magnitude];
    });
    const columns = [0, 1, 2].map((kind) => Promise.all(tensors.map((three) => buildRows(three[kind]))));
    return (await Promise.all(columns)).map((parts) => parts.flat().flatMap((row) => [...row]));
  };
  const parts = splitOutputs(plan, unembedding, 150 * 32);
  expect(parts.map(({ tensors }) => tensors[unembedding.name].shape[0])).toEqual([150, 150, 100]);
  expect(await getContents(parts)).toEqual(await getContents([plan]));
});

test("a device's self-check passes either attention kernel, and tells a head that is slightly wrong", async () => {
  const plan = await wholePlan();
  const sample = async (running, attention) => {
    const engine = await EngineProcess.start(running, {
      device: "cpu",
      precision: "exact",
      attention,
      weights: "converted",
    });
    return (await takeSample(engine, plan).finally(() => engine.stop())).vectors;
  };
  const wrong = { ...plan, network: { ...plan.network, head: { ...plan.network.head, softCap: 20 } } };
  const right = await sample(plan, "fused");
  expect(largestError(await sample(plan, "plain"), right)).toBeLessThan(TOLERANCE);
  expect(largestError(await sample(wrong, "fused"), right)).toBeGreaterThan(TOLERANCE);
});
