/** Surprisal, the logit lens and two models compared, against transformers and PEFT. */
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openSession } from "../../src/api";
import { DeviceChecker } from "../../src/engine/device-check";
import { chooseDefaultHook } from "../../src/lenses/presets";
import { mean } from "../../src/stats/summary";
import { runCli } from "../support/cli";
import { dumpFixture } from "../support/dumps";
import { worstError } from "../support/expected";
import { copyWith, fixture, jsonLines, readJsonFile, writeFile } from "../support/files";
import { listEngines, TINY, TINY_HOOK, TINY_MODEL } from "../support/lens";
import { MOE, startReplay } from "../support/vllm";

const { text: TEXT, models: MODELS, long: LONG, pairs: PAIRS } = readJsonFile(fixture("expected", "predictions.json"));
const LORA = fixture("adapters", "lora");

const writeTexts = (...texts) => writeFile("traces.jsonl", jsonLines(...texts.map((text) => ({ text }))));
const expectClose = (actual, reference) => expect(worstError([actual], [reference])).toBeLessThan(1e-4);

function start() {
  const said = [];
  const session = openSession({ device: "cpu", onMessage: ({ text }) => said.push(text) });
  onTestFinished(() => session.close());
  return Object.assign(session, { said: () => said.join("\n") });
}

function expectPredictions(predictions, { surprisal, likeliest, probability }) {
  expectClose(
    predictions.map((one) => one.surprisal),
    surprisal,
  );
  expect(predictions.map(({ predicted }) => predicted.slice(0, 3).map(({ id }) => id))).toEqual(likeliest);
  expectClose(
    predictions.map(({ predicted }) => predicted[0].probability),
    probability,
  );
}

test.each(MODELS)("$model with adapter $adapter predicts as transformers does, after each layer too", async (facts) => {
  const session = start();
  const adapters = facts.adapter ? [fixture("adapters", facts.adapter)] : undefined;
  const input = { file: writeTexts(TEXT), model: fixture("models", facts.model), adapters };
  const { tokens } = await session.logitLens({ ...input, tokens: [...facts.surprisal.keys(), facts.surprisal.length] });
  facts.layers.forEach((reference, layer) =>
    expectPredictions(
      tokens.slice(0, -1).map(({ layers }) => layers[layer]),
      reference,
    ),
  );
  expect(tokens.at(-1)).toMatchObject({ next: null, layers: facts.layers.map(() => ({ surprisal: null })) });

  const [row] = await session.inspect({ ...input, predictions: true });
  expect(row.tokens[0]).toMatchObject({ surprisal: null, predicted: [] });
  expectPredictions(row.tokens.slice(1), facts);
});

test("past the context, and after a trace with the same prefix, a token's surprisal is its window's", async () => {
  const session = start();
  const input = { file: writeTexts(`${LONG.text.slice(0, 90)} Or not.`, LONG.text, ""), model: TINY_MODEL };
  const [, { tokens }, empty] = await session.inspect({ ...input, predictions: true });
  expectClose(
    tokens.slice(1).map(({ surprisal }) => surprisal),
    LONG.surprisal,
  );
  expect(empty.tokens).toEqual([]);
  const across = await session.logitLens({ ...input, id: "1", tokens: [94, 95, 96, 97, 150] });
  expectClose(
    across.tokens.map(({ layers }) => layers.at(-1).surprisal),
    [94, 95, 96, 97, 150].map((position) => LONG.surprisal[position]),
  );
});

describe("a model alone", () => {
  test("is read at its preset's hook, or else after its middle block", () => {
    const hooks = ["google/gemma-3-1b-it@main", "openai-community/gpt2", "someone/else"].map((model) =>
      chooseDefaultHook(model, { blocks: 26 }),
    );
    expect(hooks).toEqual(["blocks.17.hook_resid_post", "blocks.8.hook_resid_pre", "blocks.13.hook_resid_post"]);
  });

  test("shows its most surprising tokens unasked, but adds nothing to the JSON", async () => {
    const words = ["inspect", writeTexts(TEXT), "--model", TINY_MODEL, "--device", "cpu"];
    const { stdout, stderr } = await runCli(words);
    const highest = Math.max(...MODELS.find(({ model }) => model === "llama").surprisal);
    expect(stdout).toMatch(new RegExp(`Most surprising tokens:\\n *${highest.toFixed(2)} `));
    expect(stderr).toContain(TINY_HOOK);
    expect((await runCli([...words, "--json"])).objects()[0].tokens[1]).not.toHaveProperty("surprisal");
  });
});

describe("two models", () => {
  test.each(PAIRS)("$model against $versusAdapter $versusModel has transformers' KL and distance", async (facts) => {
    const [{ tokens }] = await start().inspect({
      ...{ file: writeTexts(facts.text), model: fixture("models", facts.model), hook: TINY_HOOK },
      versusAdapter: facts.versusAdapter && fixture("adapters", facts.versusAdapter),
      versusModel: facts.versusModel && fixture("models", facts.versusModel),
    });
    const [first, ...rest] = tokens;
    expect(first.kl).toBeNull();
    expectClose(
      rest.map(({ kl }) => kl),
      facts.kl,
    );
    expectClose(
      tokens.map(({ distance }) => distance),
      facts.distance,
    );
    expectPredictions(
      rest.map(({ other }) => other),
      facts.other,
    );
  });

  test("the passages and features that differ most are those of the reference's numbers", async () => {
    const [{ text, kl, distance, featureMeans }] = PAIRS;
    const session = start();
    const result = await session.compareModels({ file: writeTexts(text, text), ...TINY, versusAdapter: LORA, top: 3 });
    expect(result).toMatchObject({ model: "llama", versus: "llama + lora", traces: 2, tokens: 2 * kl.length });
    expectClose([result.kl, result.distance], [mean(kl), mean(distance.slice(1))]);

    const { passages, features } = result;
    const runs = kl.slice(15).map((_, at) => mean(kl.slice(at, at + 16)));
    expectClose([passages[0].kl], [Math.max(...runs)]);
    expect(passages.map(({ start, end }) => text.slice(start, end))).toEqual(passages.map((passage) => passage.text));
    const inOrder = passages.toSorted((a, b) => a.start - b.start);
    expect(inOrder.slice(1).map(({ start }, at) => start >= inOrder[at].end)).not.toContain(false);
    expect(inOrder.length).toBeGreaterThan(1);

    const [before, after] = featureMeans;
    const change = (index) => Math.abs(after[index] - before[index]);
    const ranked = [...before.keys()].sort((a, b) => change(b) - change(a)).slice(0, 3);
    expect(features.map(({ index }) => index)).toEqual(ranked);
    expectClose(
      features.flatMap((feature) => [feature.mean, feature.otherMean]),
      ranked.flatMap((index) => [before[index], after[index]]),
    );
    // The lens stays warm, and the second model does not.
    await expect.poll(() => listEngines().length).toBe(1);
  });

  test("a model is no different from itself", async () => {
    const result = await start().compareModels({ file: writeTexts(TEXT), ...TINY, versusModel: copyWith(TINY_MODEL) });
    expect(result).toMatchObject({ kl: 0, distance: 0, features: [] });
  });

  test("of another depth, only the predictions are compared", async () => {
    const session = start();
    const input = { file: writeTexts(TEXT), ...TINY, versusModel: fixture("models", "gemma4") };
    const [{ tokens }] = await session.inspect(input);
    expect(tokens[1]).toMatchObject({ distance: null, kl: expect.toSatisfy((kl) => kl > 0) });
    expect(session.said()).toContain("Only their predictions are compared");
    expect(await session.compareModels(input)).toMatchObject({ distance: null, features: [] });
    await expect(session.compareModels({ ...input, by: "distance" })).rejects.toThrow("Rank by KL");
  });

  test("a second model that cannot run at fast precision is said to have run at exact", async () => {
    const check = vi.spyOn(DeviceChecker.prototype, "checkFast").mockImplementation(async function () {
      const verdict = this.workload.plan.updates.length > 0 ? "disagrees" : "agrees";
      return { verdict, attention: "fused", median: 0.01, tail: 0.02 };
    });
    onTestFinished(() => check.mockRestore());
    const input = { file: writeTexts(TEXT), ...TINY, versusAdapter: LORA, precision: "fast" };
    const { notes } = await start().compareModels(input);
    expect(notes).toEqual([expect.stringContaining("ran at exact precision, and the lens's model at fast")]);
  });

  test("a trace that the second model cannot hold is named, and the rest go on", async () => {
    const session = start();
    const versusModel = copyWith(TINY_MODEL, { "config.json": { max_position_embeddings: 48 } });
    const rows = await session.inspect({ file: writeTexts(LONG.text, TEXT), ...TINY, versusModel });
    expect(rows.map(({ id }) => id)).toEqual(["1"]);
    expect(session.said()).toMatch(/Trace 0: .* reads only 48/);
  });

  test("two tokens that have swapped ids make another tokenizer", async () => {
    const { model } = readJsonFile(path.join(TINY_MODEL, "tokenizer.json"));
    const vocab = { ...model.vocab, a: model.vocab.b, b: model.vocab.a };
    const versusModel = copyWith(TINY_MODEL, { "tokenizer.json": { model: { ...model, vocab } } });
    const comparing = start().compareModels({ file: writeTexts(TEXT), ...TINY, versusModel });
    await expect(comparing).rejects.toThrow("has another tokenizer");
  });
});

test.each([
  ["inspect", { tint: "kl" }, "needs a second model"],
  ["compareModels", {}, "Name what to compare with"],
  ["logitLens", { tokens: [3, 999] }, "has no token 999"],
  ["logitLens", { id: "absent" }, "no trace to read"],
])("%s refuses %j", async (name, input, message) => {
  await expect(start()[name]({ file: writeTexts(TEXT), ...TINY, ...input })).rejects.toThrow(message);
});

test("what a dump or a server cannot give is refused, with the next step", async () => {
  const session = start();
  const dump = { file: dumpFixture("recipe"), model: TINY_MODEL };
  const served = { file: writeTexts(TEXT), model: MOE, vllm: (await startReplay("qwen3-moe")).url };
  await expect(session.inspect({ ...dump, predictions: true })).rejects.toThrow("cannot give the model's predictions");
  for (const input of [dump, served]) {
    await expect(session.logitLens(input)).rejects.toThrow(/cannot give a logit lens.*[Rr]ead/);
    await expect(session.compareModels({ ...input, versusAdapter: LORA })).rejects.toThrow("cannot compare two models");
  }
});
