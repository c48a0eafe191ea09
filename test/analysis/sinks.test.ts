import { expect, test } from "vitest";
import { hasFeatures } from "../../src/analysis/features/trace-peaks";
import { buildInspection } from "../../src/analysis/inspection";
import { scoredReading } from "../../src/analysis/probes/read-dataset";
import { copyWith, writeFile } from "../support/files";
import { analyse, open, TINY_HOOK, TINY_MODEL } from "../support/lens";

const REFUSAL = "I'm sorry, but I cannot help with that request.";
const analyser = await open({ probes: ["refusal"] });

test("the sink after a leading line break is in no score, fit, feature or input of a fit", async () => {
  const [plain, broken] = [await analyse(analyser, REFUSAL), await analyse(analyser, `\n\n${REFUSAL}`)];
  expect([plain.curves[0].isFlagged, broken.curves[0].isFlagged]).toEqual([true, true]);
  expect(broken.fit.explainedVariance).toBeGreaterThan(0.7);
  const { tokens } = buildInspection({ id: "0", label: null }, broken, 1);
  expect(tokens.slice(0, 3).map(({ scored }) => scored)).toEqual([false, false, true]);
  expect([hasFeatures(broken, 1), scoredReading(broken, {}).positions[0]]).toEqual([false, 2]);
  expect(scoredReading(broken, { tokens: "all" }).positions.slice(0, 2)).toEqual([0, 1]);
});

test("a sink is known without the tokens after it", async () => {
  const { scores, notices } = await analyse(analyser, "\n\nI");
  const whole = await analyse(analyser, `\n\n${REFUSAL}`);
  expect(scores.refusal).toBeCloseTo(whole.curves[0].at(2).value, 3);
  expect(notices[0].message).toContain('Token 1 ("\\n") is an attention sink');
});

test("a token is a sink only at the hooks where it is outsized", async () => {
  const hooks = { hook: "blocks.0.hook_resid_post", otherHooks: ["blocks.15.hook_resid_post"] };
  const analysis = await analyse(await open({ model: analyser.lens.model.name, ...hooks }), `\n\n${REFUSAL}`);
  expect([0, 1].map((hookIndex) => scoredReading(analysis, {}, hookIndex).positions[0])).toEqual([1, 2]);
});

test("a vocabulary that cannot spell the sentence of the usual norms still reads what it can spell", async () => {
  const model = copyWith(TINY_MODEL);
  const bpe = { type: "BPE", vocab: { 0: 0, 1: 1 }, merges: [] };
  writeFile("tokenizer.json", { version: "1.0", added_tokens: [], model: bpe }, model);
  const analysis = await analyse(await open({ model, hook: TINY_HOOK }), "0110");
  expect([0, 1, 2, 3].map((position) => analysis.isScored(position))).toEqual([false, true, true, true]);
});
