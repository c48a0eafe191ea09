import { readdirSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Curve } from "../../../src/probes/curve";
import { splitContribution, sumTerms } from "../../../src/probes/explain/split";
import { expected, readTensors } from "../../support/expected";
import { fixture } from "../../support/files";
import { analyse, open, TINY_MODEL, TINY_SAE, tinyProbe, weights } from "../../support/lens";

const dot = (first, second) => first.reduce((sum, value, index) => sum + value * second[index], 0);
const getValue = ({ terms }, feature) => terms.find((term) => term.feature === feature)?.value ?? 0;

async function read(name, probe) {
  const { facts, tensors } = expected(`sae-${name}`);
  const options = { model: fixture("models", facts.model), sae: fixture("saes", facts.path), probes: probe && [probe] };
  const analysis = await analyse(await open(options), facts.text);
  const splitAt = (position, curve = analysis.curves[0]) =>
    splitContribution(curve, analysis.lens, analysis.rows, position);
  return { analysis, splitAt, facts, features: tensors.features };
}

test("a feature's term is SAELens's activation times the probe's reading of its decoder row", async () => {
  const { analysis, splitAt, features } = await read("topk", tinyProbe());
  const { W_dec: decoder, b_dec: decoderBias } = readTensors(path.join(TINY_SAE, "sae_weights.safetensors"));
  const split = await splitAt(7);

  features[7].forEach((activation, feature) =>
    expect(getValue(split, feature)).toBeCloseTo(activation * dot(decoder[feature], weights(32)), 3),
  );
  expect(split.baseline).toBeCloseTo(0.25 + dot(decoderBias, weights(32)), 5);
  expect(sumTerms(split.terms) + split.error + split.baseline).toBeCloseTo(analysis.curves[0].at(7).contribution, 9);
  const sizes = split.terms.map(({ value }) => Math.abs(value));
  expect(sizes).toEqual(sizes.toSorted((first, second) => second - first));
  expect(await splitAt(0)).toBeUndefined();
});

const FAMILIES = readdirSync(fixture("expected"))
  .flatMap((file) => /^sae-(.+)\.json$/.exec(file)?.[1] ?? [])
  .filter((name) => !["goodfire", "sparsify-transcoder"].includes(name));

// A probe along one axis reads that element of the error, so the probes along all axes measure the whole of it.
test.each(FAMILIES)("%s: what is left for the error is the error that its library makes", async (name) => {
  const { analysis, splitAt, facts } = await read(name);
  const { rows, lens } = analysis;
  const positions = [...rows.keys()].slice(1);
  const isCentred = name === "res-jb";
  const targets = positions.map((position) => {
    const values = [...rows[position].activations];
    const mean = isCentred ? values.reduce((sum, value) => sum + value) / values.length : 0;
    return values.map((value) => value - mean);
  });

  let [squaredError, squaredDeviation] = [0, 0];
  for (let axis = 0; axis < lens.hook.width; axis++) {
    const along = new Float64Array(lens.hook.width).fill(1, axis, axis + 1);
    const curve = new Curve({ input: "residual", pooling: "mean", weights: along, bias: 3 });
    for (const position of positions) curve.add(position, rows[position]);
    const mean = targets.reduce((sum, target) => sum + target[axis], 0) / targets.length;
    for (const position of positions) {
      squaredError += (await splitAt(position, curve)).error ** 2;
      squaredDeviation += (targets[position - 1][axis] - mean) ** 2;
    }
  }
  expect(squaredError / squaredDeviation / (1 - facts.fit.explainedVariance)).toBeCloseTo(1, 3);
});

test("a probe on features has a term for each, and no error", async () => {
  const probe = tinyProbe({ input: "features", weights: weights(64) });
  const { splitAt, features } = await read("topk", probe);
  const split = await splitAt(4);
  features[4].forEach((value, feature) =>
    expect(getValue(split, feature)).toBeCloseTo(value * weights(64)[feature], 3),
  );
  expect([split.error, split.baseline]).toEqual([undefined, 0.25]);
});

test("under max pooling a feature adds what it raises its maximum by, even from below zero", async () => {
  const lens = { model: fixture("models", "gpt2"), hook: "blocks.1.hook_mlp_out" };
  const probe = tinyProbe({ ...lens, input: "features", pooling: "max", weights: weights(64) });
  const { analysis, splitAt, features } = await read("openai-signed", probe);
  const maximum = (feature, end) => (end < 1 ? 0 : Math.max(...features.slice(1, end + 1).map((row) => row[feature])));
  expect(features[1].some((value, feature) => value < 0 && features[2][feature] === 0)).toBe(true);

  for (const position of [1, 2, 3, 9]) {
    const split = await splitAt(position);
    weights(64).forEach((weight, feature) =>
      expect(getValue(split, feature)).toBeCloseTo(
        weight * (maximum(feature, position) - maximum(feature, position - 1)),
        3,
      ),
    );
    expect(sumTerms(split.terms) + split.baseline).toBeCloseTo(analysis.curves[0].at(position).contribution, 9);
  }
});

test.each([
  ["the step of a maximum over activations", "topk", { pooling: "max" }],
  ["a score behind a skip connection", "sparsify-transcoder", { model: TINY_MODEL, hook: "blocks.1.hook_mlp_out" }],
])("%s is no sum over features, and is not split", async (_, name, changes) => {
  const { analysis, splitAt } = await read(name, tinyProbe(changes));
  expect(analysis.curves[0].at(3)).toBeDefined();
  expect(await splitAt(3)).toBeUndefined();
});
