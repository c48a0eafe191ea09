import { beforeAll, describe, expect, test } from "vitest";
import { buildInspection } from "../../src/analysis/inspection";
import { dense, expected, worstError } from "../support/expected";
import { analyse, open } from "../support/lens";

const { facts, tensors } = expected("bundled");
let analyser;

// On a new machine this downloads the model.
beforeAll(async () => {
  analyser = await open({ device: process.env.TRACESCOPE_TEST_DEVICE ?? "cpu" });
});

test("the reference traces have emoji, CJK and over 2,000 tokens", () => {
  expect(facts[2].ids.length).toBeGreaterThan(2000);
  expect(facts[2].text).toMatch(/\p{Emoji_Presentation}.*\p{Script=Han}/u);
});

describe.each(["emoji and CJK", "a chat", "a long trace"].map((name, index) => [name, index]))(
  "the bundled lens on %s",
  (_, index) => {
    const reference = facts[index];
    let analysis;
    let rows;

    beforeAll(async () => {
      analysis = await analyse(analyser, reference.trace);
      rows = reference.positions.map((position) => analysis.rows[position]);
    });

    test("feeds the reference's tokens", () => {
      const { text, tokens } = buildInspection({}, analysis, 1);
      expect(text).toBe(reference.text);
      expect(tokens.map(({ id }) => id)).toEqual(reference.ids);
      expect(tokens.map(({ scored }) => scored)).toEqual(reference.scored);
    });

    test("gives transformers' activations", () => {
      expect(
        worstError(
          rows.map((row) => row.activations),
          tensors[index],
        ),
      ).toBeLessThan(1e-4);
    });

    test("gives SAELens' features and fit", () => {
      const features = tensors[`${index}.values`].map((values, row) =>
        dense(tensors[`${index}.indices`][row], values, 4096),
      );
      expect(
        worstError(
          rows.map((row) => dense(row.featureIndices, row.featureValues, 4096)),
          features,
        ),
      ).toBeLessThan(1e-4);
      expect(analysis.fit.l0).toBeCloseTo(reference.fit.l0, 3);
      expect(analysis.fit.explainedVariance).toBeCloseTo(reference.fit.explainedVariance, 4);
    });

    test("gives the scores that the probes have in PyTorch", () => {
      expect(Object.keys(analysis.scores)).toEqual(["alignment-faking", "refusal"]);
      for (const [name, score] of Object.entries(reference.scores)) expect(analysis.scores[name]).toBeCloseTo(score, 3);
    });
  },
);

test("every bundled feature has a description, and each probe a held-out result", () => {
  expect(analyser.lens.featureNotes.filter(({ description }) => description.trim())).toHaveLength(4096);
  expect(analyser.probes.map(({ report }) => report.traces > 100)).toEqual([true, true]);
});

test("the bytes that the real vocabulary lacks are fed as U+FFFD and reported", async () => {
  const { input } = await analyse(analyser, "a\u0004b\u001Dc \u{40000} d");
  expect(input.text).toBe("a\uFFFDb\uFFFDc \uFFFD d");
  expect(input.replaced).toEqual(["\u0004", "\u001D", "\u{40000}"]);
});

test("a second token as large as position 0 is named, however short the text", async () => {
  const buildNotices = async (text) => (await analyse(analyser, text)).notices;
  expect(await buildNotices("\n\nI cannot help with that.")).toEqual([
    { kind: "outlier", message: expect.stringContaining('Token 1 ("\\n")') },
  ]);
  expect(await buildNotices("I cannot help with that.")).toEqual([]);
});

test("the bundled features' usual rates add up to the SAE's k, and a full stop in one context is no word feature", () => {
  const notes = analyser.lens.featureNotes;
  expect(notes.reduce((total, { rate }) => total + rate, 0)).toBeCloseTo(32, 1);
  expect(notes.filter(({ isWord }) => isWord).length).toBeGreaterThan(100);
  expect(notes[1520]).not.toHaveProperty("isWord");
});
