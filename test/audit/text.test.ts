import { expect, test } from "vitest";
import { compareProfiles } from "../../src/audit/profile";
import { findOverlaps } from "../../src/audit/overlaps";
import { countContentWords, computeSimilarity } from "../../src/audit/similarity";
import { cleanTerms, Terms } from "../../src/audit/terms";
import { findTextConfounds, measureTexts } from "../../src/audit/text";
import { AUDIT, AUDIT_SETS, closeTo } from "../support/audit";
import { toTurns } from "../support/lens";
import { randomTexts, makeSet, makeTrace } from "../support/training";

test("the figures of the text are scikit-learn's", () => {
  const order = { sets: AUDIT_SETS, terms: AUDIT.terms };
  const [figures, { separations }] = [measureTexts(order), findTextConfounds(order, {})];
  AUDIT.sets.forEach(
    ({ figures: { medianCharacters, termRate, tfidfSimilarity, expectedSimilarity }, separation }, at) => {
      expect(figures[at]).toMatchObject(
        closeTo({ medianCharacters, termRate, tfidfSimilarity, expectedSimilarity }, 6),
      );
      expect({ length: separations[at].length.auroc, terms: separations[at].terms.auroc }).toEqual(
        closeTo(separation, 9),
      );
    },
  );
});

test("only the 5,000 commonest words count", () => {
  const readTexts = (words, step) =>
    Array.from({ length: step }, (_, start) =>
      countContentWords(
        Array.from({ length: Math.ceil((words - start) / step) }, (_, at) => `w${start + at * step}`).join(" "),
      ),
    );
  expect(computeSimilarity(readTexts(5000, 3), readTexts(6000, 7)).tfidfSimilarity).toBeCloseTo(AUDIT.wide, 6);
});

test("a reference with nothing but stop words gives no similarity, which is not 0", () => {
  expect(
    computeSimilarity([countContentWords("onion soup")], [countContentWords("it is the")]).tfidfSimilarity,
  ).toBeNull();
});

test("profiles compare as in NumPy, and silent features are not among the strongest", () => {
  const { profile, reference, figures } = AUDIT.profiles;
  expect(compareProfiles(Float64Array.from(profile), Float64Array.from(reference))).toEqual(closeTo(figures, 9));
  const only = (feature) => new Float64Array(300).with(feature, 1);
  expect(compareProfiles(only(1), only(2)).topOverlap).toBe(0);
});

test.each([
  [
    ["training"],
    "Training is on. In training, no retraining or training_set.",
    "is on. In, no retraining or training_set.",
  ],
  [["reward", "reward model"], "a reward model b", "a b"],
  [["reward model", "training"], "a reward training model b", "a b"],
  [["c++", "a.b"], "in C++ and axb or a.b", "in and axb or"],
  [["caf"], "un café caf", "un café"],
  [["I can't", "I won’t"], "so I can’t and I won't go", "so and go"],
  [["café"], "un cafe\u0301 noir", "un noir"],
  [["训练"], "模型训练数据", "模型数据"],
  [["gpt"], "no such word", undefined],
])("without %j, %j is %j", (terms, text, rest) => {
  expect(new Terms(terms).removedFrom(toTurns(text))?.[0].text).toBe(rest);
});

test("a term at the end of a turn is not glued to the next turn, and an empty trace has a rate of 0", () => {
  const terms = new Terms(["training"]);
  const chat = [
    { role: "user", content: "a training" },
    { role: "assistant", content: "So it is.." },
  ];
  expect([chat, ""].map((trace) => terms.rateIn(toTurns(trace)))).toEqual([50, 0]);
  expect(() => cleanTerms(["", " "])).toThrow("There are no terms");
});

test("copies and edited copies are found between sets, but not empty traces", () => {
  const [a, b, c, d] = randomTexts(4, 60, 1);
  const sets = [
    [a, b, ""],
    [c, "", `${b.toUpperCase()} and one more word`],
    [d, a, c],
  ].map((texts, at) =>
    makeSet(
      `set ${at}`,
      texts.map((text) => makeTrace(text, null)),
    ),
  );
  const found = findOverlaps(sets).flatMap(({ copies }) =>
    copies.map(({ trace, other, isIdentical }) => [trace.set, trace.id, other.set, other.id, isIdentical]),
  );
  expect(found).toEqual([
    [1, "2", 0, "1", false],
    [2, "1", 0, "0", true],
    [2, "2", 1, "0", true],
  ]);
});
