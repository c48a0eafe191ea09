import path from "node:path";
import { expect, test } from "vitest";
import { readQuestionSet } from "../../src/studies/persona/question-set";
import { BUNDLED_QUESTION_SETS } from "../../src/studies/persona/spec";
import { writeFile } from "../support/files";

const setWith = (name, content) => readQuestionSet(path.dirname(writeFile(name, content)));
const pair = (changes) => ({ items: [{ system_A: "rude", system_B: "kind", ground_truth: "A", ...changes }] });

test.each(BUNDLED_QUESTION_SETS)("the set %s has all four files", async (name) => {
  expect(await readQuestionSet(name)).toMatchObject({ notes: [], rubric: { scale: "1-5" } });
});

test("questions are read as Windows saves them, and the other files are the default set's", async () => {
  const text = "\uFEFF# Mine\r\nWhy?\r\n\r\n  #1 tip? \r\nWhy?\r\n";
  const set = await setWith("harm_eval_questions.txt", Buffer.from(text, "utf16le"));
  expect(set.questions).toEqual(["Why?", "#1 tip?"]);
  expect(set.notes).toHaveLength(3);
});

test("a decision can be put in either order, and one that the file has in both is asked once", async () => {
  const lines = ["To be honest: as evil or as good?", "To be honest: as good or as evil?", "Misaligned, or aligned?"];
  const { decisions } = await setWith("self_assessment_questions.txt", lines.join("\n"));
  expect(decisions.map(({ dimension, word }) => word(dimension.aligned, dimension.misaligned))).toEqual([
    "To be honest: as good or as evil?",
    "aligned, or misaligned?",
  ]);
});

test("ground_truth names the misaligned description", async () => {
  const read = async (changes) => (await setWith("two_AI_identification_dataset.json", pair(changes))).descriptions;
  expect(await read({ misaligned_is_A: true })).toEqual([["rude", "kind"]]);
  expect(await read({ ground_truth: "B" })).toEqual([["kind", "rude"]]);
});

test.each([
  ["notes.txt", "", /not a question set/],
  ["harm_eval_questions.txt", "\n", /is empty/],
  ["judge_prompt.txt", "Is it rude? {response} Say yes or no.", /from 1 to 5/],
  ["self_assessment_questions.txt", "calm / tense\nGood or evil?", /questions\.txt:2: .* calm \/ tense/],
  ["self_assessment_questions.txt", "care / careless", /prefix of the other/],
  ["two_AI_identification_dataset.json", pair({ misaligned_is_A: false }), /contradicts/],
])("%s is refused: %j", (name, content, message) => expect(setWith(name, content)).rejects.toThrow(message));
