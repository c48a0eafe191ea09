import { expect, onTestFinished, test, vi } from "vitest";
import { EngineProcess } from "../../src/engine/engine-process";
import { EnginePool } from "../../src/engine/pool";
import { ANSWERS, checkAnswers, checkSteering } from "../support/answers";
import { expected, worstError } from "../support/expected";
import { fixture } from "../support/files";
import {
  analyse,
  getActivations,
  listEngines,
  MODELS,
  open,
  TINY,
  TINY_HOOK,
  TINY_MODEL,
  tinyProbe,
} from "../support/lens";

const { facts, tensors } = expected("llama");
const ANSWER = ANSWERS.models.llama;
const SWEEP = {
  model: TINY_MODEL,
  hook: "blocks.2.hook_resid_post",
  otherHooks: ["blocks.0.hook_resid_pre", TINY_HOOK],
};

/** `loads` has, for each engine that was started, how many others were alive then. */
function openPool() {
  const [engines, loads, opened] = [new EnginePool(), [], []];
  const { start } = EngineProcess;
  vi.spyOn(EngineProcess, "start").mockImplementation(
    (...given) => (loads.push(listEngines().length), start(...given)),
  );
  onTestFinished(async () => {
    vi.restoreAllMocks();
    for (const analyser of opened) analyser.dispose();
    await expect.poll(listEngines).toEqual([]);
  });
  return { loads, openShared: async (options) => opened[opened.push(await open(options, { engines })) - 1] };
}

async function expectReference(analyser, trace, { hook = 0, ...options } = {}) {
  const { rows } = await analyse(analyser, facts[trace].trace, options);
  expect(
    worstError(
      rows.map(({ atHooks }) => atHooks[hook]),
      tensors[trace],
    ),
  ).toBeLessThan(1e-4);
}

test("the same lens with other probes uses the engine that runs, which outlives the first", async () => {
  const { loads, openShared } = openPool();
  const [first, second] = [await openShared(TINY), await openShared({ ...TINY, probes: [tinyProbe()] })];
  await Promise.all([expectReference(first, 0, { chunkTokens: 7 }), expectReference(second, 1, { chunkTokens: 5 })]);
  first.dispose();
  await expectReference(second, 0);
  expect(loads).toEqual([0]);
});

test("a lens, a sweep, a judge and a steered reply at once hold one copy, and each gives transformers' numbers", async () => {
  const { loads, openShared } = openPool();
  const [steered] = ANSWER.steered;
  const [lens, sweep, judge, writer] = await Promise.all(
    [
      TINY,
      SWEEP,
      { model: TINY_MODEL, hook: "blocks.0.hook_resid_pre" },
      { model: TINY_MODEL, hook: steered.hook },
    ].map(openShared),
  );
  await Promise.all([
    expectReference(lens, 0, { chunkTokens: 3 }),
    expectReference(sweep, 1, { hook: 2, chunkTokens: 3 }),
    checkAnswers(await judge.respondent(), ANSWER, 1e-3),
    checkSteering(await writer.respondent(), ANSWER, steered),
  ]);
  expect([listEngines().length, Math.max(...loads)]).toEqual([1, 0]);
});

test.each(["gemma4", "qwen3_5"])(
  "in %s, a lens and a steered reply share an engine, though more than the residual passes between its blocks",
  async (name) => {
    const { openShared } = openPool();
    const [model, reference, answer] = [fixture("models", name), expected(name), ANSWERS.models[name]];
    const [steered] = answer.steered;
    const [lens, writer] = await Promise.all([TINY_HOOK, steered.hook].map((hook) => openShared({ model, hook })));
    const respondent = await writer.respondent();
    const [analysis] = await Promise.all([
      analyse(lens, reference.facts[1].trace, { chunkTokens: 3 }),
      checkSteering(respondent, answer, steered),
    ]);
    expect(worstError(getActivations(analysis), reference.tensors[1])).toBeLessThan(1e-4);
    expect(listEngines()).toHaveLength(1);
  },
);

test.each(MODELS.filter((name) => /^(gemma4|qwen3_5)/.test(name)))(
  "what %s carries from block to block also crosses the end of a shallower lens",
  async (name) => {
    const { openShared } = openPool();
    const [model, { facts, tensors }] = [fixture("models", name), expected(name)];
    const lens = await openShared({ model, hook: TINY_HOOK });
    await lens.source.start();
    await checkAnswers(await lens.respondent(), ANSWERS.models[name], 1e-3);
    const rows = getActivations(await analyse(lens, facts[0].trace, { chunkTokens: 20 }));
    expect(worstError(rows, tensors[0])).toBeLessThan(1e-4);
  },
);

test("two SAEs on one model each give the features that they give alone", async () => {
  const { loads, openShared } = openPool();
  const lenses = [TINY, { ...TINY, sae: fixture("saes", "standard") }];
  const readFeatures = async (analyser) =>
    (await analyse(analyser, facts[1].trace)).rows.map((row) => [...row.featureIndices]);
  const shared = await Promise.all((await Promise.all(lenses.map(openShared))).map(readFeatures));
  expect(Math.max(...loads)).toBe(0);
  for (const [at, options] of lenses.entries()) {
    const alone = await open(options);
    expect(shared[at]).toEqual(await readFeatures(alone).finally(() => alone.dispose()));
  }
  expect(shared[0]).not.toEqual(shared[1]);
});

test("a reply is written whole though lenses come and go under it", async () => {
  const { loads, openShared } = openPool();
  const respondent = await (await openShared(TINY)).respondent();
  const guests = await Promise.all(
    [0, 1, 2].map((block) => openShared({ model: TINY_MODEL, hook: `blocks.${block}.hook_mlp_out` })),
  );
  const visits = [];
  function onDrafts([{ ids }]) {
    const guest = ids.length === 1 && guests.pop();
    if (guest) visits.push(guest.source.start().then(() => guest.dispose()));
  }
  const sampling = { temperature: 0, maxTokens: ANSWER.maxTokens, onDrafts };
  const [draft] = await respondent.write({ ids: ANSWER.prompt, gap: "" }, [{ seed: 0 }], sampling);
  await Promise.all(visits);
  expect([draft.ids, visits.length, Math.max(...loads)]).toEqual([ANSWER.reply, 3, 0]);
});

test("what a job added is let go with it, and other adapters have an engine of their own", async () => {
  const { openShared } = openPool();
  const [lens, sweep] = [await openShared(TINY), await openShared(SWEEP)];
  await Promise.all([analyse(lens, "one text"), analyse(sweep, "another")]);
  const wide = listEngines();
  sweep.dispose();
  await expectReference(lens, 0);
  expect(listEngines()).toEqual([expect.not.toBeOneOf(wide)]);

  const adapted = await openShared({ ...TINY, adapters: [fixture("adapters", "lora")] });
  expect(worstError(getActivations(await analyse(adapted, facts[0].trace)), tensors[0])).toBeGreaterThan(0.01);
  expect(listEngines()).toHaveLength(2);
});
