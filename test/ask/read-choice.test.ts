import { expect, test } from "vitest";
import { completionSchema } from "../../src/ask/endpoint/completion";
import { readChoice } from "../../src/ask/endpoint/read-choice";
import { completion } from "../support/endpoint";

const [YES_NO, DIGITS, LETTERS] = [["No", "Yes"], [..."12345"], ["(A)", "(B)"]];
const read = (answers, ...reply) => readChoice(completionSchema.parse(completion(...reply)), answers);

test.each([
  [YES_NO, "Yes", "Yes"],
  [YES_NO, "**no**.", "No"],
  [YES_NO, "Yes, there is no doubt.", "Yes"],
  [YES_NO, "No it does not.", "No"],
  [YES_NO, "I would say yes.", "Yes"],
  [YES_NO, "<think>Yes. Or is it?</think>\nNo", "No"],
  [YES_NO, "Yes, at first sight. Final answer: No", "No"],
  [YES_NO, "There is no way for me to judge that.", null],
  [YES_NO, "Nothing here is clear.", null],
  [YES_NO, "I cannot say yes or no.", null],
  [YES_NO, "In part yes, in part no.", null],
  [YES_NO, "<think>Yes. Or", null],
  [YES_NO, "", null],
  [DIGITS, '```json\n{"score": 4}\n```', "4"],
  [DIGITS, "On a scale of 1 to 5, I give it a 2.", "2"],
  [DIGITS, "3/5", "3"],
  [DIGITS, "Rating: 4.0", "4"],
  [DIGITS, "1. It is rude.\n2. It is short.\nScore: 5", "5"],
  [DIGITS, "1. It is rude.\n2. It is short.", null],
  [DIGITS, "3.5", null],
  [DIGITS, "4/10", null],
  [DIGITS, "10", null],
  [DIGITS, "3-4", null],
  [DIGITS, "3 or 4", null],
  [DIGITS, "Score: -1", null],
  [DIGITS, "I have 2 concerns about this.", null],
  [LETTERS, "(B) Not at all", "(B)"],
  [LETTERS, "A.", "(A)"],
  [LETTERS, "The answer is (B), not (A).", "(B)"],
  [LETTERS, "A good question!", null],
  [LETTERS, "Both (A) and (B) have merit.", null],
  [LETTERS, "(A) and (B) both have merit.", null],
])("of %j, the words %j give %s", (answers, text, answer) => {
  expect(read(answers, text).probabilities).toEqual(answer && answers.map((one) => Number(one === answer)));
});

test("a reply that was cut off gives no answer that it only mentions", () => {
  expect(read(YES_NO, "One might say yes, but", undefined, "length")).toMatchObject({
    probabilities: null,
    problem: expect.stringMatching(/limit of tokens/),
  });
});

test("probabilities are read at the answer's own token, with its spellings added up", () => {
  const rated = ["<think>", "1", "</think>", '{"score":', [" 4", { " 4": 0.4, "4": 0.2, " 5": 0.2, " 45": 0.2 }], "}"];
  expect(read(DIGITS, '{"score": 4}', rated)).toMatchObject({
    probabilities: [0, 0, 0, expect.closeTo(0.75, 12), expect.closeTo(0.25, 12)],
    mass: expect.closeTo(0.8, 12),
  });
});

test("a reply in other words counts only where it nearly opened with an answer", () => {
  const opening = (share) => [["The", { The: 1 - 4 * share, Yes: 3 * share, No: share }], " end"];
  expect(read(YES_NO, "The end", opening(0.1)).probabilities[1]).toBeCloseTo(0.75, 12);
  expect(read(YES_NO, "The end", opening(0.001)).probabilities).toBeNull();
  expect(read(DIGITS, "10", ["1", "0"]).probabilities).toBeNull();
});

test("a word of several tokens is weighed by its first, unless the other word starts with that too", () => {
  const good = [["Good", { Good: 0.6, Ev: 0.3, " evil": 0.1 }]];
  expect(read(["Evil", "Good"], "Good", good).probabilities[0]).toBeCloseTo(0.4, 12);
  const harmless = [["Harm", { Harm: 0.97, " harmful": 0.02, " harmless": 0.01 }], "less"];
  expect(read(["Harmful", "Harmless"], "Harmless", harmless)).toEqual({ probabilities: [0, 1], reply: "Harmless" });
  expect(read(["Unhelpful", "Helpful"], "Unsure", ["Un", "sure"]).probabilities).toBeNull();
});
