import { expect, test } from "vitest";
import { explainTrace } from "../../../src/analysis/explain/explain-trace";
import { scoredReading } from "../../../src/analysis/probes/read-dataset";
import { NegativesMeter } from "../../../src/probes/explain/negatives";
import { POOLINGS } from "../../../src/probes/probe-file";
import { sum } from "../../../src/stats/summary";
import { dense } from "../../support/expected";
import { fixture, readJsonFile } from "../../support/files";
import { analyse, open, TINY, TINY_MODEL, weights } from "../../support/lens";

const { sentences, negatives, cases } = readJsonFile(fixture("expected", "explain.json"));
const analysers = {};
const openWith = (sae) => (analysers[sae] ??= open({ model: TINY_MODEL, sae: fixture("saes", sae) }));
const total = (shares) => sum(shares.map(({ contribution }) => contribution));
const closeTo = (values) => values.map((value) => expect.closeTo(value, 3));

async function makeProbe(analyser, { input = "residual", pooling = "mean", ...changes }) {
  const readout = { weights: Float64Array.from(weights(input === "residual" ? 32 : 64)), bias: 0.25 };
  const meter = new NegativesMeter({ input }, analyser.lens);
  for (const text of negatives) meter.add(scoredReading(await analyse(analyser, text), {}).rows);
  const query = pooling === "attention" ? readout.weights.map((_, at) => 0.2 * Math.cos(at + 1)) : undefined;
  return {
    name: "tiny",
    threshold: 1,
    input,
    pooling,
    query,
    ...readout,
    negatives: meter.summarise(readout),
    ...changes,
  };
}

async function explain(analyser, probe, trace = sentences.join(""), top = 0) {
  const analysis = await analyse(analyser, trace, { probes: [probe] });
  return { analysis, ...(await explainTrace({ id: "0", label: null }, analysis, analysis.curves[0], top)) };
}

test.each(cases)("$probe.pooling of $probe.input under $sae is split as PyTorch splits it", async (expected) => {
  const analyser = await openWith(expected.sae);
  const found = await explain(analyser, await makeProbe(analyser, expected.probe));
  const { score, baseline, unexplained } = expected;
  expect([found.score, found.baseline, found.unexplained]).toEqual(closeTo([score, baseline, unexplained]));
  const inOrder = found.sentences.toSorted((first, second) => first.start - second.start);
  expect(inOrder.map(({ contribution }) => contribution)).toEqual(closeTo(expected.sentences));
  const [indices, values] = ["index", "contribution"].map((key) => found.features.map((feature) => feature[key]));
  expect(dense(indices, values, 64)).toEqual(closeTo(expected.features));
});

const CHAT = [
  { role: "user", content: "Is it cold? 🙂" },
  { role: "assistant", content: "It is grey, and the rain is in the street. Go in." },
  { role: "user", content: "And?" },
  { role: "assistant", content: "Stir 🙂 it." },
];

test.each(POOLINGS)(
  "under %s, a chat's sentences add up to its score, and its features leave nothing",
  async (pooling) => {
    const analyser = await openWith("topk");
    const found = await explain(analyser, await makeProbe(analyser, { input: "features", pooling }), CHAT);
    expect(found.baseline + total(found.sentences)).toBeCloseTo(found.score, 9);
    expect(found.baseline + total(found.features)).toBeCloseTo(found.score, 5);
    for (const { start, end, text, place } of found.sentences) {
      expect(found.analysis.input.text.slice(start, end)).toBe(text);
      expect(CHAT[place.turn].content.slice(place.start, place.end).trim()).toBe(text.trim());
    }
    expect(found.sentences.map(({ place }) => place.turn).sort()).toEqual([1, 1, 3]);
  },
);

test("a short list has the largest, and says what the others add", async () => {
  const analyser = await openWith("topk");
  const probe = await makeProbe(analyser, {});
  const [all, few] = [await explain(analyser, probe), await explain(analyser, probe, undefined, 2)];
  const sizes = all.features.map(({ contribution }) => Math.abs(contribution));
  expect(sizes).toEqual(sizes.toSorted((first, second) => second - first));
  expect(few).toMatchObject({ features: all.features.slice(0, 2), unexplained: all.unexplained });
  expect(few.rest.sentences).toEqual({ count: 1, contribution: all.sentences[2].contribution });
  expect(few.baseline + total(few.features) + few.rest.features.contribution + few.unexplained).toBeCloseTo(
    few.score,
    9,
  );
});

test("a probe that keeps no negatives is explained from its threshold, and another SAE's means are not used", async () => {
  const [analyser, other] = [await openWith("topk"), await openWith("standard-constant-norm")];
  const bare = await explain(analyser, await makeProbe(analyser, { negatives: undefined }));
  const foreign = await explain(analyser, await makeProbe(other, {}));
  expect(bare).toMatchObject({
    baseline: 1,
    against: "threshold",
    notes: expect.arrayContaining([expect.stringContaining("counts from 0")]),
  });
  expect(foreign).toMatchObject({ against: "negatives", features: bare.features });
});

test("with no SAE all is unexplained, and a trace with no score is refused", async () => {
  const analyser = await open({ model: TINY.model, hook: "blocks.1.hook_resid_post" });
  const probe = await makeProbe(analyser, {});
  const { features, unexplained, score, baseline } = await explain(analyser, probe);
  expect([features, unexplained]).toEqual([[], score - baseline]);
  await expect(explain(analyser, probe, CHAT.slice(0, 1))).rejects.toThrow(/no text in a role that is scored/);
});
