import { expect, onTestFinished, test, vi } from "vitest";
import { Neuronpedia } from "../../src/sae/descriptions/neuronpedia";
import { findNeuronpediaId } from "../../src/sae/descriptions/neuronpedia-ids";
import { explained, LISTED_ID, startNeuronpedia } from "../support/neuronpedia";

const open = () => Neuronpedia.open(LISTED_ID);

function later(minutes) {
  vi.setSystemTime(Date.now() + minutes * 60_000);
  onTestFinished(() => vi.useRealTimers());
}

const GEMMA = "gemma-scope-2-27b-it";
test.each([
  [`google/${GEMMA}/resid_post/layer_40_width_16k_l0_medium`, "gemma-3-27b-it/40-gemmascope-2-res-16k"],
  [
    `/hub/models--google--${GEMMA}/snapshots/abc/resid_post/layer_40_width_16k_l0_medium`,
    "gemma-3-27b-it/40-gemmascope-2-res-16k",
  ],
  [`google/${GEMMA}/resid_post/layer_40_width_16k_l0_small`, undefined],
  [`someone/${GEMMA}/resid_post/layer_40_width_16k_l0_medium`, undefined],
  ["google/gemma-scope-2b-pt-res/layer_20/width_16k/average_l0_71", "gemma-2-2b/20-gemmascope-res-16k"],
  ["jbloom/GPT2-Small-SAEs-Reformatted/blocks.8.hook_resid_pre", "gpt2-small/8-res-jb"],
  ["Goodfire/Llama-3.1-8B-Instruct-SAE-l19", "llama3.1-8b-it/19-resid-post-gf"],
])("%s is %s", async (folder, id) => {
  expect(await findNeuronpediaId(folder, "Llama-3.1-8B-Instruct-SAE-l19.pth")).toBe(id);
});

test("it sends ids alone, one at a time and within the limit, and never twice", async () => {
  const mock = await startNeuronpedia();
  const neuronpedia = await open();
  const start = performance.now();
  await Promise.all([neuronpedia.lookUp([1, 2]), neuronpedia.lookUp([2, 3, 1])]);
  expect(mock.requests.map(({ method, url }) => `${method} ${url}`).sort()).toEqual(
    [1, 2, 3].map((feature) => `GET /api/feature/${LISTED_ID}/${feature}`),
  );
  expect(mock.requests[2].at - start).toBeGreaterThan((2 * 3600_000) / 25_000);

  const again = await open();
  await again.lookUp([1]);
  expect(mock.requests).toHaveLength(3);
  expect(again.describe(1)).toMatchObject({
    text: "about 1",
    source: "Neuronpedia, by some-model",
    url: `${mock.origin}/${LISTED_ID}/1`,
  });
});

test.each([
  ["404", [404, { error: "Not found" }]],
  ["no explanation", [200, { explanations: [] }]],
  ["an empty explanation", explained(" ")],
])("%s means that there is none, until a month has passed", async (_, reply) => {
  const mock = await startNeuronpedia(() => reply);
  await (await open()).lookUp([1]);
  const again = await open();
  await again.lookUp([1]);
  expect([again.describe(1), mock.requests.length]).toEqual([undefined, 1]);

  later(31 * 24 * 60);
  mock.answer = () => explained("new");
  await again.lookUp([1]);
  expect(again.describe(1).text).toBe("new");
});

test("after a 429 nothing is sent for an hour, from any process", async () => {
  const mock = await startNeuronpedia(() => [429, { error: "Rate limit exceeded" }]);
  await expect((await open()).lookUp([1, 2])).rejects.toThrow("paused for an hour");
  const again = await open();
  await expect(again.lookUp([1])).rejects.toThrow("paused for an hour");
  expect([again.isPaused, mock.requests.length]).toEqual([true, 1]);

  later(61);
  mock.answer = () => explained("at last");
  await again.lookUp([1]);
  expect(again.describe(1).text).toBe("at last");
});

test.each([
  ["no network", undefined, /Cannot reach http:\/\/127\.0\.0\.1/],
  ["a failing server", [500, "oops"], /status 500/],
  ["a login page", [200, "<html>"], /holds no feature/],
  ["a proxy's own 404", [404, "<html>"], /status 404/],
])("%s is not kept as an answer", async (_, reply, message) => {
  const mock = await startNeuronpedia(() => reply);
  const neuronpedia = await open();
  await expect(neuronpedia.lookUp([1, 2])).rejects.toThrow(message);
  expect([neuronpedia.isPaused, mock.requests.length]).toEqual([true, 1]);

  mock.answer = () => explained("back");
  const again = await open();
  await again.lookUp([1]);
  expect(again.describe(1).text).toBe("back");
});
