import { cpSync, readdirSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { locateModel } from "../../src/lenses/lens";
import { openSae } from "../../src/sae/open-sae";
import { dense, expected, worstError } from "../support/expected";
import { fixture, scratchFolder, writeFile } from "../support/files";
import { startHub } from "../support/hub";
import { AGREES, analyse, open, TINY_HOOK, TINY_MODEL } from "../support/lens";

const NAMES = readdirSync(fixture("expected")).flatMap((file) => /^sae-(.+)\.json$/.exec(file)?.[1] ?? []);
const getPath = (name) => fixture("saes", expected(`sae-${name}`).facts.path);

function copyTo(source, target) {
  const copy = path.join(scratchFolder(), target);
  cpSync(source, copy, { recursive: true });
  return copy;
}

async function expectReferenceFeatures(name, options) {
  const { facts, tensors } = expected(`sae-${name}`);
  const { input, rows, fit } = await analyse(
    await open({ model: fixture("models", facts.model), ...options }),
    facts.text,
  );
  expect(input.tokens.map(({ id }) => id)).toEqual(facts.ids);
  expect(
    worstError(
      rows.map((row) => dense(row.featureIndices, row.featureValues, 64)),
      tensors.features,
    ),
  ).toBeLessThan(1e-4);
  expect(rows.map((row) => [...row.featureValues])).toEqual(
    rows.map((row) => [...row.featureValues].sort((a, b) => b - a)),
  );
  expect(fit.l0).toBeCloseTo(facts.fit.l0, 4);
  expect((1 - fit.explainedVariance) / (1 - facts.fit.explainedVariance)).toBeCloseTo(1, 4);
}

test.each(NAMES.filter((name) => name !== "goodfire"))(
  "%s gives its library's features and fit, at the hook that it names",
  (name) => expectReferenceFeatures(name, { sae: getPath(name) }),
);

test("goodfire does too, under a name that says nothing", () => {
  const sae = copyTo(path.join(getPath("goodfire"), "Llama-3.1-8B-Instruct-SAE-l19.pth"), "mine.pt");
  return expectReferenceFeatures("goodfire", { sae, hook: TINY_HOOK });
});

test("Gemma Scope 2 does too without its config, named by its weights' file", () => {
  const folder = copyTo(getPath("gemma-scope-2-mlp"), "mlp_out_all/layer_1_width_16k_l0_big");
  rmSync(path.join(folder, "config.json"));
  return expectReferenceFeatures("gemma-scope-2-mlp", { sae: path.join(folder, "params.safetensors") });
});

test.each([
  ["gemma-scope", "google/gemma-2-2b", "blocks.1.hook_resid_post"],
  ["gemma-scope-2", "google/gemma-3-270m-it", "model.layers.1.output"],
  ["llama-scope", "meta-llama/Llama-3.1-8B", "blocks.1.hook_resid_post"],
  ["goodfire", "meta-llama/Llama-3.1-8B-Instruct", "blocks.19.hook_resid_post"],
  ["qwen-scope", "Qwen/Qwen3-1.7B-Base", "blocks.1.hook_resid_post"],
  ["openai", "openai-community/gpt2", "blocks.1.hook_resid_mid"],
])("%s names the model %s", async (name, model, hook) => {
  expect(await openSae(getPath(name), AGREES)).toMatchObject({ model, hook });
});

test.each([
  ["gpt2-small", "openai-community/gpt2"],
  ["gemma-2-9b-it", "google/gemma-2-9b-it"],
  ["pythia-70m-deduped", "EleutherAI/pythia-70m-deduped"],
  ["qwen2.5-0.5b-instruct", "Qwen/Qwen2.5-0.5B-Instruct"],
  ["someone/gpt2", "someone/gpt2"],
])("TransformerLens' %s is %s", (alias, id) => {
  expect(locateModel(alias)).toBe(id);
});

test.each(["gemma-scope-2", "qwen-scope"])(
  "from the hub, only the one SAE is downloaded, and is then found offline: %s",
  async (name) => {
    const hub = await startHub(fixture("saes"));
    const { path: inside } = expected(`sae-${name}`).facts;
    await expectReferenceFeatures(name, { sae: `tiny/llama/${inside}` });
    const downloaded = hub.requests
      .filter(({ method, host }) => method === "GET" && host === "hub")
      .map((request) => request.name);
    expect([...new Set(downloaded)]).toEqual(
      name === "qwen-scope" ? ["layer1.sae.pt"] : ["config.json", "params.safetensors"],
    );

    hub.requests.length = 0;
    await open({ model: TINY_MODEL, sae: `tiny/llama/${inside}` });
    expect(hub.requests).toEqual([]);
  },
);

test("what cannot be read as published is refused by name", async () => {
  const refusal = (sae) => expect(open({ model: TINY_MODEL, hook: TINY_HOOK, sae })).rejects;
  await refusal(copyTo(getPath("gemma-scope-2"), "transcoder_all/layer_1_width_16k_l0_small")).toThrow(
    "is a transcoder",
  );
  await refusal(copyTo(getPath("qwen-scope"), "layer1.sae.pt")).toThrow("only its path can say");
  await refusal(fixture("saes", "dictionary_learning")).toThrow("No SAE of a known family");

  const misnamed = copyTo(getPath("jumprelu"), "sae");
  cpSync(path.join(getPath("standard"), "cfg.json"), path.join(misnamed, "cfg.json"));
  await refusal(misnamed).toThrow('"threshold" is not supported');
  await refusal(writeFile("1.pt", "version https://git-lfs.github.com/spec/v1")).toThrow("Git LFS pointer");
});
