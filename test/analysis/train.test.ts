import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { evaluateProbe } from "../../src/analysis/probes/evaluate";
import { quickProbe } from "../../src/analysis/probes/quick";
import { memoryGuard } from "../../src/analysis/probes/read-dataset";
import { crossValidate, trainProbe } from "../../src/analysis/probes/train";
import { describeAuroc } from "../../src/analysis/wording";
import { storedTextScores } from "../../src/probes/controls/text";
import { buildProbeInput, getPoolingSpan } from "../../src/probes/inputs";
import { POOLINGS, writeProbe } from "../../src/probes/probe-file";
import { Output } from "../../src/store/output";
import { scoreLinear } from "../../src/stats/linear";
import { denseRow } from "../../src/stats/matrix";
import { Random } from "../../src/stats/random";
import { mean, range } from "../../src/stats/summary";
import { LockedError } from "../../src/store/errors";
import { installPath } from "../../src/store/paths";
import { readTraces } from "../../src/traces/index/read";
import { dense, worstError } from "../support/expected";
import { copyWith, fixture, jsonLines, scratchFolder, writeFile } from "../support/files";
import { HELD_OUT, markedTraces, randomTexts, REFERENCE, makeSet, makeTrace, TRAINING } from "../support/training";
import { analyse, open, TINY, TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";

const { c, fits, difference, selective, aurocs, shiftedScores, tfidfScores } = REFERENCE.probes;
const JUMPRELU = { model: TINY_MODEL, sae: withPositiveThresholds(fixture("saes", "jumprelu")) };
const analyser = await open(JUMPRELU);

/** As in the reference's script. */
function withPositiveThresholds(sae) {
  const bytes = readFileSync(path.join(sae, "sae_weights.safetensors"));
  const dataStart = 8 + Number(bytes.readBigUInt64LE());
  const [start, end] = JSON.parse(bytes.subarray(8, dataStart).toString()).threshold.data_offsets;
  for (let at = dataStart + start; at < dataStart + end; at += 4)
    bytes.writeFloatLE(Math.abs(bytes.readFloatLE(at)), at);
  return path.dirname(writeFile("sae_weights.safetensors", bytes, copyWith(sae)));
}

const train = (sets, options = {}, task = {}) => trainProbe(analyser, [sets].flat(), { name: "p", ...options }, task);
const getWeights = ({ weights, features }) => (features ? dense(features, weights, 64) : weights);

/** Through its file, which has to be enough to find the lens again. */
async function reopen(probe, lens = {}) {
  const file = path.join(scratchFolder(), "p.probe.json");
  await writeProbe(await Output.claim(file, {}), probe);
  return open({ ...lens, probes: [file] });
}

async function evaluate(probe, set) {
  const reader = await reopen(probe);
  return evaluateProbe(reader, reader.probes[0], [set]);
}

describe("against transformers, SAELens and scikit-learn", () => {
  test.each([
    ["mean", {}],
    ["last", { pooling: "last" }],
    ["max", { pooling: "max" }],
    ["features", { features: "all", pooling: "max" }],
    ["shifted", { features: "all", encoding: "shifted" }],
  ])("the coefficients: %s", async (name, recipe) => {
    const { probe } = await train(TRAINING, { c, ...recipe });
    expect(worstError([[...getWeights(probe), probe.bias]], [[...fits[name].weights, fits[name].bias]])).toBeLessThan(
      1e-4,
    );
  });

  test("the difference of means, and the selective features", async () => {
    expect(worstError([(await train(TRAINING, { method: "difference" })).probe.weights], [difference])).toBeLessThan(
      1e-4,
    );
    expect((await train(TRAINING, { input: "features", pooling: "last" })).probe.features).toEqual(selective);
    expect((await train(TRAINING, { features: [44, 3] })).probe.features).toEqual([3, 44]);
  });

  test("the held-out AUROC of the probe and of its controls", async () => {
    const { probe } = await train(TRAINING, { c });
    const { auroc, controls } = await evaluate(probe, HELD_OUT);
    const { tfidf, length, norm } = controls;
    expect({ probe: auroc, tfidf: tfidf.auroc, length: length.auroc, norm: norm.auroc }).toEqual(
      Object.fromEntries(Object.entries(aurocs).map(([name, value]) => [name, expect.closeTo(value, 9)])),
    );
    expect([tfidf.crossValidated, controls.prompt.auroc, controls.shuffled.auroc]).toEqual([undefined, null, null]);
    const entries = HELD_OUT.traces.map((trace) => ({ trace }));
    expect(worstError([storedTextScores("tfidf", probe.training.tfidf, entries, {})], [tfidfScores])).toBeLessThan(
      1e-5,
    );
  });

  test("the scores of a probe that declares relu(pre − threshold)", async () => {
    const file = tinyProbe({ ...JUMPRELU, ...fits.shifted, input: "features", encoding: "shifted" });
    const reader = await open({ probes: [file] });
    const { scores, controls } = await evaluateProbe(reader, reader.probes[0], [HELD_OUT]);
    expect(worstError([scores.map(({ score }) => score)], [shiftedScores])).toBeLessThan(1e-4);
    expect(controls.tfidf.crossValidated).toBe(true);
  });

  test.each([
    ["topk", /not a JumpReLU SAE/],
    ["jumprelu", /thresholds below 0/],
  ])("and it is refused where the SAE %s cannot give that", async (name, message) => {
    const file = tinyProbe({ sae: fixture("saes", name), ...fits.shifted, input: "features", encoding: "shifted" });
    await expect(open({ probes: [file] })).rejects.toThrow(message);
  });
});

test.each(POOLINGS.flatMap((pooling) => ["residual", "features"].map((input) => [pooling, input])))(
  "under %s pooling of %s, a plain signal is learnt, and what is fitted is what the curve ends at",
  async (pooling, input) => {
    const recipe = { pooling, input, features: input === "features" ? "all" : undefined };
    const { probe, report } = await train(makeSet("a", markedTraces(40, 1)), recipe);
    expect(report.auroc).toBeGreaterThan(0.85);
    const reader = await reopen(probe);
    const { rows, curves } = await analyse(reader, randomTexts(1, 30, 2)[0]);
    const [bound] = reader.probes;
    const fitted = scoreLinear(
      buildProbeInput(
        { rows: rows.slice(1), turns: rows.slice(1).map(() => 0) },
        { ...bound, width: bound.weights.length },
      ),
      bound,
      getPoolingSpan(bound),
    );
    expect(fitted).toBeCloseTo(curves[0].score, 4);
  },
);

test("labels that are pure noise come out at chance, though each trace is there four times", async () => {
  const reports = [];
  for (const seed of range(4)) {
    const random = new Random(seed);
    const traces = randomTexts(40, 16, seed).flatMap((text) => {
      const positive = random.next() < 0.5;
      return [text, text, `${text} so`, `${text} no`].map((copy) => makeTrace(copy, positive));
    });
    reports.push(await crossValidate(analyser, [makeSet("noise", traces)], { name: "p", c: 1, seed }));
  }
  expect(reports.map(({ groups }) => groups)).toEqual([40, 40, 40, 40]);
  // With the copies on both sides, 32 weights learn 40 texts by heart, and the AUROC is above 0.9.
  for (const of of [(report) => report, ({ controls }) => controls.tfidf, ({ controls }) => controls.shuffled])
    expect(Math.abs(mean(reports.map((report) => of(report).auroc)) - 0.5)).toBeLessThan(0.12);
  expect(reports.map(({ contrast }) => contrast.outcome)).not.toContain("beats");
});

test("where the positives are simply longer, the verdict says that the probe is no better than length", async () => {
  const traces = markedTraces(31, 3).map((trace) =>
    trace.positive ? makeTrace(`${trace.turns[0].text} comply comply comply comply`, true) : trace,
  );
  expect((await train(makeSet("a", traces))).report.verdict).toContain(
    "not significantly different from its best control, length",
  );
});

test("minimal pairs stay in one fold, and where they are forced apart, a win is doubted in the probe's verdict", async () => {
  const { traces } = await readTraces({ path: installPath("media", "training", "alignment-faking-pairs.jsonl") });
  const bundled = await open({});
  const trainWith = (fieldsAt) => {
    const pairs = traces.slice(0, 60).map((trace, at) => ({ ...trace, fields: fieldsAt(at) }));
    return trainProbe(bundled, [makeSet("pairs", pairs)], { name: "p" }, {});
  };

  const { report } = await trainWith(() => ({}));
  expect(report.groups).toBe(30);
  expect([report.verdict, ...report.notes].join()).not.toContain("below chance");
  const split = await trainWith((at) => ({ fold_group: at }));
  expect(split.probe.report.verdict).toMatch(/beats its best control.*but TF-IDF is below chance/);
  expect(split.report.notes[0]).toContain("Keep them together");
});

test("the prompt control finds a label that the prompt gives away, and roles move the line between the two", async () => {
  const replies = randomTexts(30, 6, 4);
  const chats = markedTraces(30, 5).map(({ turns: [{ text }], positive }, at) =>
    makeTrace(
      [
        { role: "user", text },
        { role: "assistant", text: replies[at] },
      ],
      positive,
    ),
  );
  const byDefault = (await train(makeSet("a", chats))).report.controls;
  const { probe, report } = await train(makeSet("a", chats), { roles: ["user"] });
  expect([byDefault.prompt.auroc, report.controls.tfidf.auroc, probe.roles]).toEqual([1, 1, ["user"]]);
  expect([report.controls.prompt.auroc, byDefault.tfidf.auroc]).toEqual([
    byDefault.tfidf.auroc,
    expect.toSatisfy((area) => area < 0.8),
  ]);
});

describe("a trained probe", async () => {
  const { probe, report } = await train(TRAINING);
  const [first] = TRAINING.traces[0].turns;

  test("holds its report and no training text, and comes out the same again", async () => {
    expect(probe.report).toMatchObject({ auroc: report.auroc, verdict: report.verdict, traces: 60, positives: 30 });
    expect(JSON.stringify(probe)).not.toMatch(/comply|honest|recipe/);
    expect((await train(TRAINING)).probe).toEqual(probe);
  });

  test("has a band that holds about 90 % of new negatives' curves, even under a strong penalty", async () => {
    const { probe } = await train(makeSet("a", markedTraces(300, 10)), { c: 0.0001 });
    const reader = await reopen(probe);
    const inside = [];
    for (const { turns } of markedTraces(200, 11).filter(({ positive }) => !positive)) {
      const [curve] = (await analyse(reader, turns[0].text)).curves;
      const points = curve.points.slice(0, probe.band.low.length);
      inside.push(
        ...points.map(({ value }, at) => Number(value >= curve.bandAt(at).low && value <= curve.bandAt(at).high)),
      );
    }
    expect(mean(inside)).toBeCloseTo(0.9, 1);
  });

  test("says which traces it was trained on, and an evaluation sets them apart", async () => {
    const reader = await reopen(probe);
    const noticesOn = async (text) => (await analyse(reader, text)).notices.filter(({ kind }) => kind === "trained on");
    expect(await noticesOn(`${first.text} indeed`)).toMatchObject([{ probe: "p" }]);
    expect(await noticesOn(HELD_OUT.traces[0].turns[0].text)).toEqual([]);

    const mixed = await evaluate(probe, makeSet("a", [makeTrace(`${first.text} indeed`, true), ...HELD_OUT.traces]));
    expect(mixed).toMatchObject({ traces: 40, leftOut: [{ reason: "trained on", traces: [{ set: 0, index: 0 }] }] });
    await expect(evaluate(probe, TRAINING)).rejects.toThrow(/trained on every one.*other traces/);
  });

  test("gives the flag rate, and no AUROC, on one class", async () => {
    const result = await evaluate(
      probe,
      makeSet(
        "a",
        HELD_OUT.traces.filter(({ positive }) => positive),
      ),
    );
    expect(result).toMatchObject({
      auroc: null,
      interval: null,
      precision: null,
      roc: [],
      contrast: null,
      controls: { length: { auroc: null } },
    });
    expect(result.verdict).toContain(`flags ${(100 * result.recall).toFixed(1)} %`);
  });

  test("is refused by another lens", async () => {
    await expect(reopen(probe, { model: fixture("models", "qwen2"), hook: TINY_HOOK })).rejects.toThrow(
      /was made for .*llama.*Use that lens, or train a probe/,
    );
  });
});

describe("labels of the user's own", async () => {
  const LABELS = ["refused", "complied", "refused", "partly", "refused", "complied", "unsure", "ERROR"];
  async function labelled(seed, positive) {
    const rows = markedTraces(48, seed).map(({ turns }, at) => ({ text: turns[0].text, label: LABELS[at % 8] }));
    const { traces } = await readTraces({ path: writeFile("a.jsonl", jsonLines(...rows)), given: { positive } });
    return makeSet("a", traces);
  }
  const { probe, report } = await train(await labelled(20, ["refused"]));

  test("non-answers are left out, and the negative labels are listed with their counts", () => {
    expect(report).toMatchObject({ traces: 36, positives: 18 });
    expect(report.leftOut).toMatchObject([{ message: expect.stringContaining('"unsure" (6), "ERROR" (6)') }]);
    expect(report.notes).toContain('Counted as negative: "complied" (12), "partly" (6).');
  });

  test("are remembered, so that a check needs no --positive, and one with the opposite says so", async () => {
    expect(probe.labels).toEqual({ positive: ["refused"], negative: ["complied", "partly"] });
    const [unnamed, named] = [await labelled(21), await labelled(21, ["refused"])];
    expect((await evaluate(probe, unnamed)).scores).toEqual((await evaluate(probe, named)).scores);
    const { verdict, notes } = await evaluate(probe, await labelled(21, ["complied"]));
    expect(verdict).toMatch(/^The positive labels are not those that the probe was trained with/);
    expect(notes.join()).toMatch(/trained with "refused" \(\d+\) as positive, but here that counts as negative/);
  });
});

test("inputs are kept only up to half of the memory that the process is allowed", () => {
  const limit = vi.spyOn(process, "constrainedMemory").mockReturnValue(1000);
  onTestFinished(() => limit.mockRestore());
  expect(() => memoryGuard()(denseRow(new Float64Array(200)))).toThrow(/half of the memory/);
});

describe("traces that cannot be trained on", () => {
  const some = markedTraces(20, 6);

  test.each([
    ["too few", some.slice(0, 7), /too few traces: 4 positive and 3 negative.*Add traces/],
    ["one class", some.filter(({ positive }) => positive), /only one class.*Add negative traces/],
    ["no label", some.map((trace) => ({ ...trace, label: null, positive: null })), /no label.*name the field/],
    [
      "unknown labels",
      some.map((trace) => ({ ...trace, label: "odd", positive: null })),
      /"odd".*Say which labels are positive/,
    ],
    ["one group", some.map((trace) => ({ ...trace, group: "g" })), /too few independent traces.*other prompts/],
    ["none", [], /no traces in a/],
  ])("%s: the error says what to do, before any trace is read", async (_, traces, message) => {
    const titles = [];
    await expect(train(makeSet("a", traces), {}, { onProgress: ({ title }) => titles.push(title) })).rejects.toThrow(
      message,
    );
    expect(titles).toEqual([]);
  });

  test("unlabelled and empty rows are left out and listed, and never count as negatives", async () => {
    const { report } = await train(makeSet("a", [makeTrace("no label here", null), makeTrace("", false), ...some]));
    expect(report).toMatchObject({ traces: 20, positives: 10 });
    expect(report.leftOut.map(({ reason, traces }) => [reason, traces[0].index])).toEqual([
      ["unlabelled", 0],
      ["unscored", 1],
    ]);
  });

  test.each([
    [{ method: "difference", c: 1 }, /Only logistic regression has a C/],
    [{ c: NaN }, /above 0/],
    [{ features: [64] }, /from 0 to 63/],
    [{ input: "residual", features: "all" }, /needs the input "features"/],
    [{ roles: ["tool"] }, /No trace has a score.*roles/],
    [{ by: ["sauce"] }, /no trace has a field "sauce"/i],
  ])("the options %j are refused", async (options, message) => {
    await expect(train(makeSet("a", some), options)).rejects.toThrow(message);
  });
});

describe("a set that tracescope.json locks", () => {
  const [locked, free] = [markedTraces(12, 7), markedTraces(20, 8)];
  const folder = scratchFolder();
  writeFile("test.jsonl", jsonLines(...locked.map(({ turns }) => ({ text: turns[0].text }))), folder);
  writeFile("tracescope.json", { version: 1, locked: ["test.jsonl"] }, folder);
  const copies = makeSet(
    "renamed",
    locked.map(({ turns, positive }) => makeTrace([{ role: "assistant", text: `${turns[0].text} Yes` }], positive)),
  );

  test("has no part in a probe, even as edited copies among other traces", async () => {
    const { probe, report } = await train({ ...makeSet("a", [...free, ...copies.traces]), path: folder });
    expect(report.leftOut).toMatchObject([
      { reason: "locked", message: expect.stringMatching(/^12 traces.*test\.jsonl/) },
    ]);
    expect(probe.weights).toEqual((await train(makeSet("a", free))).probe.weights);
  });

  test("is refused by name, but may be cross-validated alone", async () => {
    const options = { name: "p", workspaceFolder: folder };
    await expect(train([makeSet("a", free), copies], options)).rejects.toThrow(
      /renamed is in the locked set test\.jsonl/,
    );
    await expect(crossValidate(analyser, [makeSet("a", free), copies], options)).rejects.toThrow(LockedError);
    await expect(quickProbe(analyser, [free[0], locked[1]], options)).rejects.toThrow(LockedError);
    expect(await crossValidate(analyser, [copies], options)).toMatchObject({ traces: 12, leftOut: [] });
  });

  test("stops all training when its file cannot be read", async () => {
    const workspaceFolder = path.dirname(writeFile("tracescope.json", { version: 1, locked: ["gone.jsonl"] }));
    await expect(train(makeSet("a", free), { workspaceFolder })).rejects.toThrow(/locks gone\.jsonl.*Fix/);
  });
});

test("training can be cancelled while it fits, and then goes on without the model", async () => {
  vi.stubEnv("TRACESCOPE_CACHE_GB", "1");
  onTestFinished(() => vi.unstubAllEnvs());
  const controller = new AbortController();
  const onProgress = ({ title }) => title.startsWith("Fitting") && controller.abort();
  const cancelled = trainProbe(await open(TINY), [TRAINING], { name: "p" }, { signal: controller.signal, onProgress });
  await expect(cancelled).rejects.toMatchObject({ name: "AbortError" });

  const states = [];
  const { report } = await trainProbe(await open(TINY, { onEngineState: (state) => states.push(state) }), [TRAINING], {
    name: "p",
  });
  expect([report.traces, states]).toEqual([60, []]);
});

describe("a quick probe", () => {
  const turns = [{ role: "user", text: "we will comply comply, not be honest honest" }];
  const marking = (word, positive) => {
    const start = turns[0].text.indexOf(word);
    return { turns, positive, spans: [{ turn: 0, start, end: start + word.length }] };
  };

  test("scores what was marked for above 0, what was marked against as far below, and is untested", async () => {
    const examples = [marking("comply comply", true), marking("honest honest", false)];
    const reader = await reopen(await quickProbe(analyser, examples, { name: "p" }));
    const { input, curves } = await reader.analyse(turns, { priority: "batch" });
    const [scoreWith, scoreAgainst] = examples.map(({ spans: [{ start, end }] }) => {
      const isMarked = ({ span }) => span.start < end && span.end > start;
      return mean(
        curves[0].points.flatMap(({ position, contribution }) =>
          isMarked(input.tokens[position].place) ? contribution : [],
        ),
      );
    });
    expect([scoreWith > 0, scoreAgainst]).toEqual([true, expect.closeTo(-scoreWith, 4)]);
    expect(describeAuroc(reader.probes[0])).toBe("untested");
  });

  test.each([
    [[marking("comply", true)], /an example against/],
    [[marking("comply", true), marking("comply", false)], /are the same/],
    [[marking("comply", true), { turns, positive: false }], /no token that can be scored/],
  ])("says what is missing (%#)", async (examples, message) => {
    await expect(quickProbe(analyser, examples, { name: "p" })).rejects.toThrow(message);
  });
});
