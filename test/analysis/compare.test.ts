import path from "node:path";
import { expect, test } from "vitest";
import { compareProbes } from "../../src/analysis/probes/compare";
import { chooseLayer, sweepLayers } from "../../src/analysis/probes/sweep";
import { crossValidate, trainProbe } from "../../src/analysis/probes/train";
import { writeProbe } from "../../src/probes/probe-file";
import { Output } from "../../src/store/output";
import { Random } from "../../src/stats/random";
import { fixture, jsonLines, scratchFolder, writeFile } from "../support/files";
import { HELD_OUT, markedTraces, randomTexts, REFERENCE, makeSet, makeTrace, TRAINING } from "../support/training";
import { AGREES, open, TINY_HOOK, TINY_MODEL, tinyProbe, weights } from "../support/lens";

const LENS = { model: TINY_MODEL, hook: TINY_HOOK, device: "cpu" };
const compare = (options) => compareProbes({ lenses: [LENS], sets: [], method: "difference", ...options }, AGREES);
const getValues = ({ cells }) => cells.map((row) => row.map((cell) => cell?.value ?? null));

test("a sweep starts the model once, and each layer's figure is that of training there alone", async () => {
  const phases = [];
  const host = { ...AGREES, onEngineState: ({ phase }) => phases.push(phase) };
  const sweep = await sweepLayers({ model: TINY_MODEL, device: "cpu" }, [TRAINING], {}, host);
  expect([sweep.layers.map(({ layer }) => layer), phases]).toEqual([
    [0, 1, 2],
    ["loading", "ready"],
  ]);
  for (const { hook, ...byMethod } of sweep.layers) {
    const analyser = await open({ ...LENS, hook });
    for (const method of ["logistic", "difference"])
      expect(byMethod[method].auroc).toBeCloseTo(
        (await crossValidate(analyser, [TRAINING], { name: "p", method })).auroc,
        9,
      );
  }
});

test("a sweep's result takes each fold from the layer that the other folds chose", async () => {
  const { chosen } = await sweepLayers(LENS, [TRAINING], {}, AGREES);
  const { layersByFold, auroc } = chosen.difference;
  let total = 0;
  for (const [fold, layer] of layersByFold.entries()) {
    const analyser = await open({ ...LENS, hook: `blocks.${layer}.hook_resid_post` });
    const { scores } = await crossValidate(analyser, [TRAINING], { name: "p", method: "difference" });
    const ofClass = (positive) => scores.filter((one) => one.fold === fold && one.positive === positive);
    const wins = ofClass(true).flatMap(({ score }) => ofClass(false).map((other) => Number(score > other.score)));
    total += wins.filter(Boolean).length / wins.length;
  }
  expect(auroc).toBeCloseTo(total / 5, 9);
  await expect(sweepLayers(LENS, [TRAINING], { layers: [3] }, AGREES)).rejects.toThrow(/from 0 to 2/);
});

test("a probe that is trained at the best of several layers has the sweep's figure, and not that layer's", async () => {
  const sets = [
    makeSet(
      "noise",
      randomTexts(40, 12, 1).map((text, at) => makeTrace(text, at % 2 === 0)),
    ),
  ];
  const { chosen, layers } = await sweepLayers(LENS, sets, {}, AGREES);
  const { auroc, interval, layer, hook } = chosen.logistic;
  expect(layers[layer].logistic.auroc).toBeGreaterThan(auroc);
  const layerChoice = await chooseLayer(LENS, sets, { purpose: "probe" }, AGREES);
  const { probe } = await trainProbe(await open(layerChoice.lens), sets, { name: "p", layerChoice });
  expect(probe).toMatchObject({ hook, report: { auroc, interval } });
});

test("sets that agree, and sets that disagree, show in the cosines and in the transfer", async () => {
  const opposite = makeSet("opposite", markedTraces(40, 3, ["honest", "comply"]));
  const { maps } = await compare({
    sets: [makeSet("a", markedTraces(40, 1)), makeSet("b", markedTraces(40, 2)), opposite],
  });
  const [cosines, transfer] = maps;
  expect(getValues(cosines)[0].map(Math.round)).toEqual([1, 1, -1]);
  expect(cosines.cells[0][1].chance).toSatisfy((chance) => chance > 0.2 && chance < cosines.cells[0][1].value);
  expect(getValues(transfer)[0]).toEqual([1, 1, 0].map((area) => expect.closeTo(area, 1)));
});

test("noise does not transfer between copies of a set, layers or adapters", async () => {
  const random = new Random(0);
  const traces = randomTexts(40, 12, 0).map((text) => makeTrace(text, random.next() < 0.5));
  const { maps } = await compare({
    sets: [makeSet("a", traces), makeSet("copy", traces.toReversed())],
    lenses: [LENS, { ...LENS, addedAdapters: [fixture("adapters", "lora")] }],
    layers: [1, 2],
  });
  expect(maps[1].rows.slice(0, 4)).toEqual(
    ["no adapter", "lora"].flatMap((lens) => [1, 2].map((layer) => `a · ${lens} · layer ${layer}`)),
  );
  expect(Math.max(...getValues(maps[1]).flat())).toBeLessThan(0.75);
  // Any labels give like directions in neighbouring layers, and the null says so.
  expect(maps[0].cells[0][1].chance).toBeGreaterThan(maps[0].cells[0][1].value - 0.1);
});

test("probe files are compared by their weights, and tested only on traces that they have not seen", async () => {
  const file = path.join(scratchFolder(), "p.probe.json");
  await writeProbe(
    await Output.claim(file, {}),
    (await trainProbe(await open(LENS), [TRAINING], { name: "p", c: REFERENCE.probes.c })).probe,
  );
  const { maps, leftOut } = await compare({ probes: [file], sets: [TRAINING, HELD_OUT] });
  expect(getValues(maps[2])).toEqual([[null, expect.closeTo(REFERENCE.probes.aurocs.probe, 9)]]);
  expect(leftOut).toMatchObject([{ reason: "trained on", traces: { length: 60 } }]);

  const opposed = tinyProbe({
    name: "opposed",
    hook: "blocks.0.hook_resid_post",
    weights: weights(32).map((weight) => -2 * weight),
  });
  const ofFeatures = tinyProbe({
    name: "features",
    input: "features",
    sae: fixture("saes", "topk"),
    weights: weights(64),
  });
  const alone = await compare({ probes: [tinyProbe(), opposed, ofFeatures] });
  expect(alone.maps.map(getValues)[0][0]).toEqual([expect.closeTo(1), expect.closeTo(-1), null]);
});

test("a locked set's direction is tested only in that set", async () => {
  const locked = markedTraces(20, 4);
  const folder = path.dirname(
    writeFile("test.jsonl", jsonLines(...locked.map(({ turns }) => ({ text: turns[0].text })))),
  );
  writeFile("tracescope.json", { version: 1, locked: ["test.jsonl"] }, folder);
  const { maps } = await compare({
    sets: [{ ...makeSet("locked", locked), path: folder }, makeSet("free", markedTraces(20, 5))],
  });
  expect(getValues(maps[1]).map((row) => row.map((value) => value !== null))).toEqual([
    [true, false],
    [true, true],
  ]);
});

test.each([
  [{ sets: [TRAINING] }, /nothing to compare/],
  [{ sets: [TRAINING], lenses: [LENS, { ...LENS, model: fixture("models", "qwen2") }] }, /one base model/],
  [{ sets: [TRAINING], probes: [tinyProbe({ model: fixture("models", "qwen2") })] }, /its own lens/],
  [{ sets: [TRAINING, makeSet("small", markedTraces(4, 1))] }, /too few traces in small/],
])("what cannot be compared is refused (%#)", async (options, message) => {
  await expect(compare(options)).rejects.toThrow(message);
});
