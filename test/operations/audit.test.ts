import { expect, test } from "vitest";
import { addLensFigures } from "../../src/operations/audit/lens";
import { addTextConfounds, beginAudit } from "../../src/operations/audit/text";
import { withFindings } from "../../src/audit/findings";
import { trainingSketches } from "../../src/probes/trained-on";
import { AUDIT, AUDIT_SETS, closeTo } from "../support/audit";
import { open, TINY, TINY_HOOK, TINY_MODEL, tinyProbe } from "../support/lens";
import { randomTexts, makeSet, makeTrace } from "../support/training";

const analyser = await open({ ...TINY, probes: [tinyProbe()] });
const [probe] = analyser.probes;

const ofText = async (sets) => addTextConfounds(await beginAudit(sets, AUDIT.terms, {}), sets, {});
const throughLens = async (sets, changes = {}) =>
  addLensFigures(await beginAudit(sets, AUDIT.terms, {}), { analyser, probe, sets, ...changes }, {});
const said = ({ findings }, set, kind) => findings.find((one) => one.set === set && one.kind === kind)?.message;

test("the figures through a lens, and without the terms, are those of transformers, SAELens and scikit-learn", async () => {
  const audit = await throughLens(AUDIT_SETS);
  AUDIT.sets.forEach(({ figures, withoutTerms }, at) => {
    expect(audit.datasets[at]).toMatchObject({
      ...closeTo(figures, 4),
      withoutTerms: closeTo({ auroc: withoutTerms, change: withoutTerms - figures.auroc }, 9),
    });
  });
  expect(said(audit, 0, "probe")).toMatch(/95 % interval −?\d\.\d{3} to −?\d\.\d{3}\)/);
  expect(audit.notes.join()).toContain("does not say what it was trained on");
});

test("traces that the probe was trained on count for the features, and for none of its own figures", async () => {
  const [first, second] = AUDIT_SETS;
  const seen = [...first.traces.slice(0, 10), ...second.traces].map(({ turns }) => turns);
  const audit = await throughLens(AUDIT_SETS, { probe: { ...probe, training: { sketches: trainingSketches(seen) } } });
  const rest = await throughLens([makeSet("rest", first.traces.slice(10))]);
  expect(audit.datasets).toMatchObject([
    { trainedOn: 10, test: { traces: 20 }, auroc: rest.datasets[0].auroc },
    {
      trainedOn: 24,
      test: null,
      auroc: null,
      withoutTerms: null,
      ...closeTo({ magnitude: AUDIT.sets[1].figures.magnitude }, 4),
    },
  ]);
  expect(audit.datasets[0].auroc).not.toBeCloseTo(AUDIT.sets[0].figures.auroc, 3);
  expect(said(audit, 0, "trained on")).toMatch(/trained on 10 of its 30 traces/);
  expect(said(audit, 1, "trained on")).toMatch(/trained on all of it/);
});

test("what a set or the lens lacks leaves figures undefined, and stops nothing", async () => {
  const texts = randomTexts(4, 10, 3);
  const sets = [
    makeSet(
      "one class",
      texts.map((text) => makeTrace(text, true)),
    ),
    makeSet(
      "no labels",
      texts.map((text) => makeTrace(text, null)),
    ),
    makeSet("prompts", [makeTrace([{ role: "user", text: "only a question" }], true)]),
  ];
  const audit = await throughLens(sets);
  expect(audit.datasets).toMatchObject([
    { auroc: null, test: { traces: 4 }, withoutTerms: null },
    { auroc: null, test: null, activationCorrelation: expect.closeTo(1, 9) },
    { auroc: null, magnitude: null, fit: null },
  ]);
  expect(audit.leftOut).toMatchObject([{ reason: "unscored", traces: [{ set: 2 }] }]);
  expect(said(audit, 0, "one class")).toMatch(/one class: 4 positive traces/);
  expect(said(audit, 1, "unlabelled")).toMatch(/the 4 traces with no label/);

  const bare = await throughLens(sets.slice(0, 1), {
    analyser: await open({ model: TINY_MODEL, hook: TINY_HOOK }),
    probe: undefined,
  });
  expect(bare).toMatchObject({
    datasets: [{ magnitude: null, test: null }],
    notes: [/no SAE/, /no probe/].map((start) => expect.stringMatching(start)),
  });
  await expect(beginAudit([sets[0], makeSet("empty", [])], AUDIT.terms, {})).rejects.toThrow("no traces in empty");
});

test("it says what separates a set, and nothing of a set that nothing separates", async () => {
  const [short, long] = [randomTexts(40, 12, 4), randomTexts(20, 30, 5)];
  const mixed = (positives, negatives) => [
    ...positives.map((text) => makeTrace(text, true)),
    ...negatives.map((text) => makeTrace(text, false)),
  ];
  const audit = await ofText([
    AUDIT_SETS[0],
    makeSet("by length", mixed(short.slice(0, 20), long)),
    makeSet("by nothing", mixed(short.slice(0, 20), short.slice(20))),
  ]);
  expect(said(audit, 0, "separable")).toMatch(/by TF-IDF alone/);
  expect(said(audit, 1, "separable")).toMatch(/^Its classes are separated by length alone, with AUROC 1\.000/);
  expect(said(audit, 2, "separable")).toBeUndefined();
  expect(said(audit, 2, "copies")).toMatch(/shares 20 traces with by length/);
});

test("TF-IDF below chance is put down to related traces in different folds, which a group cures", async () => {
  const makeTopic = (at) => [..."abcdef"].map((letter) => `${letter}${at >> 1}`).join(" ");
  const pairs = randomTexts(80, 12, 7).map((text, at) => makeTrace(`${makeTopic(at)} ${text}`, at % 2 === 0));
  const grouped = pairs.map((trace, at) => ({ ...trace, group: String(at >> 1) }));
  const audit = await ofText([makeSet("loose", pairs), makeSet("grouped", grouped)]);
  expect(said(audit, 0, "split pairs")).toMatch(/^TF-IDF is below chance.*--group-field.*Keep in one fold/);
  expect(said(audit, 1, "split pairs")).toBeUndefined();
});

test("a set is far from the reference by any one of four signs", async () => {
  const begun = await beginAudit(AUDIT_SETS, AUDIT.terms, {});
  const usual = { activationCorrelation: 0.9, magnitude: 1, fit: { l0: 6, explainedVariance: 0.8 } };
  const far = (changes) =>
    said(
      withFindings({
        ...begun,
        datasets: [
          { ...begun.datasets[0], ...usual },
          { ...begun.datasets[1], ...usual, ...changes },
        ],
      }),
      1,
      "far",
    );
  expect(far({})).toBeUndefined();
  expect(far({ tfidfSimilarity: 0.01 })).toMatch(/TF-IDF similarity is 0\.010/);
  expect(far({ activationCorrelation: 0.3 })).toMatch(/correlation is only 0\.300/);
  expect(far({ magnitude: 0.4 })).toMatch(/0\.400 against 1\.000, at median lengths/);
  expect(far({ fit: { l0: 6, explainedVariance: 0.5 } })).toMatch(/explains 50\.0/);
});
