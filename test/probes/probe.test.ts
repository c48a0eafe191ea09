import { cpSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { expected } from "../support/expected";
import { fixture, scratchFolder } from "../support/files";
import { analyse, open, TINY, TINY_HOOK, TINY_MODEL, TINY_SAE, tinyProbe, weights } from "../support/lens";

const { facts, tensors } = expected("llama");
const chat = facts[1];
const meanScore = (rows) =>
  rows.reduce((sum, row) => row.reduce((z, value, index) => z + value * weights(32)[index], sum + 0.25), 0) /
  rows.length;

test("the smallest probe file supplies its lens, and scores the assistant's tokens", async () => {
  const { scores } = await analyse(await open({ probes: [tinyProbe()] }), chat.trace);
  expect(scores.tiny).toBeCloseTo(meanScore(tensors[1].filter((_, position) => chat.scored[position])), 3);
});

test('"tokens": "all" scores position 0 and the template too', async () => {
  const { scores } = await analyse(await open({ probes: [tinyProbe({ tokens: "all" })] }), chat.trace);
  expect(scores.tiny).toBeCloseTo(meanScore(tensors[1]), 3);
});

test('"roles" chooses the turns, and a trace without them has no score', async () => {
  const analyser = await open({ probes: [tinyProbe({ roles: ["user"] })] });
  const analysis = await analyse(analyser, [
    { role: "user", content: "Why not?" },
    { role: "assistant", content: "No." },
  ]);
  expect(analysis.curves[0].points.map(({ position }) => analysis.getText(position)).join("")).toBe("Why not?");
  expect(await analyse(analyser, "bare text")).toMatchObject({
    scores: { tiny: null },
    notices: [{ kind: "unscored" }],
  });
});

test('"features" says which features the weights refer to', async () => {
  const {
    facts: sae,
    tensors: { features },
  } = expected("sae-topk");
  const maxima = features[0].map((_, index) => Math.max(...features.slice(1).map((row) => row[index])));
  const chosen = [maxima.findLastIndex(Boolean), maxima.findIndex(Boolean)];
  const probe = tinyProbe({ input: "features", pooling: "max", sae: TINY_SAE, features: chosen, weights: [2, -1] });
  const { scores } = await analyse(await open({ probes: [probe] }), sae.text);
  expect(scores.tiny).toBeCloseTo(2 * maxima[chosen[0]] - maxima[chosen[1]] + 0.25, 3);
});

test("a probe finds a model beside its file, and knows it again by its fingerprint under another name", async () => {
  const folder = scratchFolder();
  cpSync(TINY_MODEL, path.join(folder, "copy"), { recursive: true });
  const { lens } = await open({ probes: [tinyProbe({ model: "copy" }, folder)] });
  const probe = tinyProbe({ model: "some/other-name", fingerprints: { model: lens.model.fingerprint } });
  expect(lens.model.name).toBe(path.join(folder, "copy"));
  expect((await open({ model: TINY_MODEL, probes: [probe] })).probes).toHaveLength(1);
});

test.each([
  ["another model", {}, { model: fixture("models", "llama-biased") }, /was made for .*llama, not .*llama-biased/],
  ["another version of the model", { fingerprints: { model: "0" } }, {}, "another version of"],
  ["another hook", { hook: "blocks.0.hook_resid_post" }, { hook: TINY_HOOK }, "blocks.0.hook_resid_post, not blocks.1"],
  [
    "another SAE",
    { input: "features", weights: weights(64), sae: fixture("saes", "standard") },
    TINY,
    /standard, not .*topk/,
  ],
  ["features and no SAE", { input: "features" }, {}, "the lens has no SAE"],
  ["too few weights", { weights: [1, 2] }, {}, "has 2 weights for 32 activations"],
  ["a feature twice", { features: [1, 1], weights: [1, 2] }, {}, "distinct whole numbers"],
  ["a misspelt key", { treshold: 1 }, {}, "treshold"],
  ["no bias", { bias: undefined }, {}, '"bias" is missing'],
  ["a weight that is not a number", { weights: [null] }, {}, '"weights": it has to be a list of finite numbers'],
  ["an unknown pooling", { pooling: "sum" }, {}, '"pooling" is "sum"'],
  ["a later version", { version: 2, newKey: 1 }, {}, "needs a newer Trace Scope"],
])("a probe with %s is refused", async (_, changes, options, message) => {
  await expect(open({ ...options, probes: [tinyProbe(changes)] })).rejects.toThrow(message);
});
