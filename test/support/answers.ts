import { expect } from "vitest";
import { buildPrompt } from "../../src/ask/lens/prompt";
import { fixture, readJsonFile } from "./files";
import { toTurns, weights } from "./lens";

/** What scripts/python/fixture_answers.py got from transformers and PEFT. */
export const ANSWERS = readJsonFile(fixture("expected", "answers.json"));

export async function checkAnswers(respondent, { trace, prompt, choices, logprobs, maxTokens, reply, end }, tolerance) {
  const own = await buildPrompt(toTurns(trace), respondent.lens);
  expect(own.ids).toEqual(prompt);
  const errors = (await respondent.logprobs(toTurns(trace), choices)).map((sum, at) => Math.abs(sum - logprobs[at]));
  expect(errors).toHaveLength(choices.length);
  expect(Math.max(...errors)).toBeLessThan(tolerance);
  const [draft] = await respondent.write(own, [{ seed: 0 }], { temperature: 0, maxTokens });
  expect([draft.ids, draft.end]).toEqual([reply, end]);
  return draft;
}

export async function checkSteering(respondent, { prompt, maxTokens, reply }, steered) {
  const steering = Float32Array.from(weights(respondent.lens.hook.width), (value) => steered.length * value);
  const branches = [{ seed: 0, steering }, { seed: 0 }];
  const drafts = await respondent.write({ ids: prompt, gap: "" }, branches, { temperature: 0, maxTokens });
  expect(steered.reply).not.toEqual(reply);
  expect(drafts.map(({ ids }) => ids)).toEqual([steered.reply, reply]);
}
