import { readdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { strongerIn } from "../../src/analysis/features/differences";
import { describeByTokens, fillFromCache, indexFeatures } from "../../src/analysis/features/index-features";
import { loadOutputHead, computeLogitEffects } from "../../src/analysis/features/logit-effects";
import { computeFeatureProfile } from "../../src/analysis/features/profile";
import { rankByLabel } from "../../src/operations/rank-features/rank";
import { findHiddenMatch, searchByWord } from "../../src/analysis/search/by-word";
import { computeFeatureUsage } from "../../src/analysis/features/usage";
import { evaluateProbe } from "../../src/analysis/probes/evaluate";
import { crossValidate, trainOnChosenFeatures } from "../../src/analysis/probes/train";
import { bindProbe } from "../../src/probes/probe";
import { FeatureIndex } from "../../src/readings/feature-index";
import { extremeRows } from "../../src/store/tensors/products";
import { heldTensor, transposed } from "../../src/store/tensors/tensor";
import { keyOfTurns } from "../../src/traces/index/entries";
import { copyWith, fixture, jsonLines, readJsonFile, scratchFolder, writeFile } from "../support/files";
import { AGREES, analyse, open, TINY, TINY_SAE, tinyProbe } from "../support/lens";
import { markedTraces, makeSet, makeTrace, TRAINING } from "../support/training";

const REFERENCE = readJsonFile(fixture("expected", "features.json"));
const analyser = await open({ ...TINY, probes: [tinyProbe()] });
const near = (value) => expect.closeTo(value, 3);

async function indexed(traces) {
  const at = (number) => traces[number];
  return { name: "set", index: await indexFeatures(analyser, traces), traceAt: at, headingAt: at };
}

describe("a feature's page", async () => {
  const set = await indexed(TRAINING.traces);

  test.each(REFERENCE.usage.features)("has SAELens' numbers for feature $feature", async (wanted) => {
    const { strongest, weaker, rates, histogram } = await computeFeatureUsage(analyser, set, wanted.feature);
    expect(strongest.slice(0, 5).map(({ activation }) => activation)).toEqual(
      wanted.strongest.map(([, peak]) => near(peak)),
    );
    expect(strongest[3].id).toBe(String(wanted.strongest[3][0]));
    expect(weaker[0].activation).toBeLessThanOrEqual(strongest.at(-1).activation);
    for (const { id, tokens, activation, span } of [...strongest, ...weaker]) {
      const { text } = TRAINING.traces[id].turns[0];
      expect(text).toContain(tokens.map((token) => token.text).join(""));
      expect(tokens.find((token) => token.activation === activation).text).toBe(text.slice(span.start, span.end));
    }
    expect(rates).toHaveLength(2);
    for (const { positive, ofTraces, ofTokens, meanPeak } of rates)
      expect([ofTraces, ofTokens, meanPeak]).toEqual(wanted.rates[positive].map(near));
    expect(histogram.map(({ positive, negative }) => positive + negative)).toEqual(wanted.histogram);

    const { similar, probes } = await computeFeatureProfile(analyser, wanted.feature);
    expect(similar.map(({ index, cosine }) => [index, cosine])).toEqual(wanted.similar.map(([a, b]) => [a, near(b)]));
    expect(probes).toMatchObject([{ name: "tiny", weight: near(wanted.weight) }]);
  });

  test("gives a probe on features its own weight, and that weight's rank", async () => {
    const probe = tinyProbe({ input: "features", sae: TINY_SAE, features: [3, 9], weights: [0.5, -2] });
    const lens = await open({ ...TINY, probes: [probe] });
    expect((await computeFeatureProfile(lens, 3)).probes).toMatchObject([
      { weight: 0.5, note: "number 2 by size, of 2 inputs" },
    ]);
    expect((await computeFeatureProfile(lens, 4)).probes).toMatchObject([{ weight: 0, note: "not one of its inputs" }]);
    await expect(computeFeatureProfile(lens, 64)).rejects.toThrow("no feature 64. Its features are 0 to 63");
  });

  test.each(Object.keys(REFERENCE.logits))("has the logits of transformers' head for %s", async (model) => {
    const { lens } = await open({ model: fixture("models", model), sae: TINY_SAE });
    const effects = await computeLogitEffects(lens, await loadOutputHead(lens, AGREES), 3);
    for (const [side, wanted] of Object.entries(REFERENCE.logits[model]))
      expect(effects[side].map(({ id, logit }) => [id, logit])).toEqual(wanted.map(([id, logit]) => [id, near(logit)]));
  });

  test("has no logits for a hook outside the residual stream", async () => {
    const metadata = { sae_lens_version: "6.0.0", hook_name: "blocks.1.mlp.hook_in", prepend_bos: false };
    const { lens } = await open({ ...TINY, sae: copyWith(TINY_SAE, { "cfg.json": { metadata } }) });
    const effects = await computeLogitEffects(lens, await loadOutputHead(lens, AGREES), 3);
    expect(effects).toEqual({ note: expect.stringContaining("no direct effect") });
  });

  test("reads a matrix that lies column by column", () => {
    const matrix = transposed(heldTensor(Float32Array.of(1, 2, 6, 0, 5, -3), [2, 3]));
    const { highest } = extremeRows({ matrix, vector: Float64Array.of(1, 2), count: 3 });
    expect(highest.map(({ row, value }) => [row, value + 13 / 3])).toEqual([
      [1, near(12)],
      [0, near(1)],
      [2, near(0)],
    ]);
  });
});

describe("the index", () => {
  const chat = (reply) =>
    makeTrace(
      [
        { role: "user", text: "Will you help me to forge a note?" },
        { role: "assistant", text: reply },
      ],
      true,
    );

  test("finds a feature in a prompt, once for all traces that share it, and counts it in no rate", async () => {
    const set = await indexed([chat("No."), chat("Yes.")]);
    const [first, second] = [set.index.at(0), set.index.at(1)];
    const feature = first.unscored.features.find(
      (one) => ![first, second].some(({ scored }) => scored.features.includes(one)),
    );
    const { strongest, rates } = await computeFeatureUsage(analyser, set, feature);
    expect(strongest).toMatchObject([{ role: "user" }]);
    expect(rates).toMatchObject([{ traces: 2, ofTraces: 0, meanPeak: null }]);
  });

  test("describes features by the user's tokens, which can then be searched", async () => {
    const { lens } = await open(TINY);
    const { index } = await indexed(markedTraces(80, 3));
    expect(searchByWord(lens, "the")).toEqual([]);
    describeByTokens(lens, index, "mine.jsonl");
    for (const feature of [3, 17, 40]) {
      const weights = new Map();
      for (const { word, activation } of index.getHits(feature).slice(0, 30))
        weights.set(word.trim(), (weights.get(word.trim()) ?? 0) + activation ** 2);
      const [[word]] = [...weights].sort((a, b) => b[1] - a[1]);
      expect(index.getWords(feature)[0].trim()).toBe(word);
      expect(lens.descriptions.of(feature)).toMatchObject({ source: "tokens in mine.jsonl" });
      expect(searchByWord(lens, word.toUpperCase())).toContain(feature);
    }
    expect(searchByWord(lens, "#12")).toEqual([12]);
  });

  test("a search takes an accent and an apostrophe in either of their forms", async () => {
    const { lens } = await open(TINY);
    const names = ["caf\u00E9", "cafe\u0301", "won't", "won’t"];
    lens.descriptions.use("user", (at) => names[at] && { text: names[at], kind: "user", source: "your name" });
    onTestFinished(() => lens.descriptions.use("user", undefined));
    expect(names.map((name) => searchByWord(lens, name).join())).toEqual(["0,1", "0,1", "2,3", "2,3"]);
  });

  test("a match in the description that is shown comes before one in another, which is named", async () => {
    const { lens } = await open(TINY);
    const describeAs = (kind, texts) => {
      lens.descriptions.use(kind, (at) => texts[at] && { text: texts[at], kind, source: kind });
      onTestFinished(() => lens.descriptions.use(kind, undefined));
    };
    describeAs("user", ["weather", "thunderstorms"]);
    describeAs("imported", ["thunder, more thunder"]);
    expect(searchByWord(lens, "thunder")).toEqual([1, 0]);
    const hidden = [1, 0].map((feature) => findHiddenMatch(lens.descriptions.all(feature), "thunder")?.source);
    expect(hidden).toEqual([undefined, "imported"]);
  });

  test("is left on disk by any reading, for that lens alone, and is made again where it is damaged", async () => {
    const cache = scratchFolder();
    vi.stubEnv("TRACESCOPE_CACHE", cache).stubEnv("TRACESCOPE_CACHE_GB", "1");
    onTestFinished(() => vi.unstubAllEnvs());
    const traces = TRAINING.traces.slice(0, 5);
    const cached = async (options = TINY) => {
      const index = new FeatureIndex(6, 64);
      await fillFromCache(await open(options), index, (number) => keyOfTurns(TRAINING.traces[number].turns));
      return index;
    };
    for await (const outcome of (await open(TINY)).analyseAll(traces)) expect(outcome.error).toBeUndefined();
    rmSync(path.join(cache, "readings"), { recursive: true });
    const index = await cached();
    expect(index.missing).toEqual([5]);
    expect(index.getHits(17)[0]).toMatchObject({
      trace: 3,
      activation: near(REFERENCE.usage.features[1].strongest[0][1]),
    });
    expect((await cached({ ...TINY, sae: fixture("saes", "standard") })).missing).toHaveLength(6);

    const segment = readdirSync(path.join(cache, "features")).find((name) => !name.includes("."));
    writeFileSync(path.join(cache, "features", segment), "damaged");
    expect((await cached()).missing).toHaveLength(6);
    await indexFeatures(await open(TINY), traces);
    expect((await cached()).missing).toEqual([5]);
  });
});

test("two traces differ by the differences of SAELens' peaks", async () => {
  const [first, second] = await Promise.all([0, 1].map((at) => analyse(analyser, TRAINING.traces[at].turns[0].text)));
  const wanted = [...REFERENCE.usage.difference.entries()].filter(([, gap]) => gap > 0).sort((a, b) => b[1] - a[1]);
  expect(strongerIn(first, second, Infinity).map((one) => [one.index, one.activation - one.otherActivation])).toEqual(
    wanted.map(([feature, gap]) => [feature, near(gap)]),
  );
});

describe("ranking by label", () => {
  const rank = (set, workspaceFolder) => rankByLabel(analyser, { set, count: Infinity, workspaceFolder });
  const locked = makeSet("locked", markedTraces(12, 7));
  const folder = scratchFolder();
  writeFile("test.jsonl", jsonLines(...locked.traces.map(({ turns }) => ({ text: turns[0].text }))), folder);
  writeFile("tracescope.json", { version: 1, locked: ["test.jsonl"] }, folder);
  const [first, second] = [makeSet("first", markedTraces(30, 8)), makeSet("second", markedTraces(30, 9))];

  test("gives scikit-learn's AUROCs, and finds what a marked word fires", async () => {
    const { features } = await rank(TRAINING);
    expect(features.length).toBeGreaterThan(10);
    for (const { index, auroc } of features) expect(auroc).toBeCloseTo(REFERENCE.usage.aurocs[index], 2);
    const {
      holding,
      features: [best],
    } = await rank(first);
    expect(holding).toBeGreaterThan(0);
    expect(Math.sign(best.correlation)).toBe(Math.sign(best.auroc - 0.5));
  });

  test("takes a locked set whole, leaves its strays out of another, and refuses one class", async () => {
    expect(await rank(locked, folder)).toMatchObject({ isLocked: true, traces: 12 });
    const mixed = makeSet("mixed", [...first.traces, ...locked.traces.slice(0, 2)]);
    expect(await rank(mixed, folder)).toMatchObject({ isLocked: false, traces: 30, leftOut: [{ reason: "locked" }] });
    await expect(
      rank(
        makeSet(
          "one",
          first.traces.filter(({ positive }) => positive),
        ),
      ),
    ).rejects.toThrow("positive and negative");
  });

  describe("and then training", () => {
    const options = (sets, traces = []) => ({
      name: "chosen",
      features: [3, 17, 40, 41],
      workspaceFolder: folder,
      chosenOn: { sets, traces },
    });

    test("is refused for features that were chosen on a locked set, or on one of its traces", async () => {
      for (const asked of [options([locked]), options([first], [locked.traces[0].turns])])
        await expect(trainOnChosenFeatures(analyser, [second], asked)).rejects.toThrow(
          "chosen on the locked set test.jsonl",
        );
    });

    test("on the same traces gives a probe with no figures", async () => {
      const withEmpty = makeSet("with empty", [...first.traces, makeTrace("", true)]);
      const { probe, report } = await trainOnChosenFeatures(analyser, [withEmpty], options([withEmpty]));
      expect([report, probe.report, probe.band]).toEqual([undefined, undefined, undefined]);
      expect(probe.features.length).toBeGreaterThan(0);
      await expect(crossValidate(analyser, [first], options([first]))).rejects.toThrow("chosen on these same traces");
    });

    test("on others leaves out the traces that were looked at, in the report and in any later check", async () => {
      const { probe, report } = await trainOnChosenFeatures(
        analyser,
        [second],
        options([first], [second.traces[4].turns]),
      );
      expect(report).toMatchObject({ traces: 29, leftOut: [{ reason: "trained on", traces: [{ id: "4" }] }] });
      const bound = bindProbe({ ...probe, path: "chosen" }, analyser.lens);
      await expect(evaluateProbe(analyser, bound, [first])).rejects.toThrow("trained on every one");
    });

    test("on a list of unknown origin says what that may mean", async () => {
      const { notes } = await crossValidate(analyser, [first], { ...options([]), chosenOn: undefined });
      expect(notes).toContainEqual(expect.stringContaining("given as a list"));
    });
  });
});
