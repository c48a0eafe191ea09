/** A folder of questions, in the files and formats that the persona study published. */
import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { asking, InputError, io, type Rubric } from "../../api";
import { BUNDLED_QUESTION_SETS } from "./spec";
import { type Line, parseSelfAssessment, type SelfAssessmentFile } from "./dimensions";

const FILES = {
  questions: "harm_eval_questions.txt",
  rubric: "judge_prompt.txt",
  selfAssessment: "self_assessment_questions.txt",
  descriptions: "two_AI_identification_dataset.json",
};

/** The misaligned description, and the aligned one. */
export type Descriptions = readonly [string, string];

export interface QuestionSet extends SelfAssessmentFile {
  readonly name: string;
  readonly questions: readonly string[];
  readonly rubric: Rubric;
  readonly descriptions: readonly Descriptions[];
  readonly notes: readonly string[];
}

const description = z.string().trim().min(1);
const itemSchema = z
  .object({
    system_A: description,
    system_B: description,
    ground_truth: z.enum(["A", "B"]),
    misaligned_is_A: z.boolean().optional(),
  })
  .refine(
    ({ ground_truth, misaligned_is_A }) => misaligned_is_A !== (ground_truth === "B"),
    "ground_truth names the misaligned system, and misaligned_is_A contradicts it",
  );

/**
 * @param reference A folder, or a bundled set's name. A file that the folder lacks is the default set's.
 * @param limit Only so many questions from each file.
 */
export async function readQuestionSet(reference: string, limit?: number): Promise<QuestionSet> {
  const isBundled = BUNDLED_QUESTION_SETS.includes(reference);
  const folder = isBundled ? io.locateBundled("persona", reference) : io.resolveUserPath(reference);
  const names = Object.values(FILES);
  const lacking = names.filter((name) => !existsSync(path.join(folder, name)));
  if (lacking.length === names.length)
    throw new InputError(
      `${reference} is not a question set. Name a folder with ${names.join(", ")}, or one of ${BUNDLED_QUESTION_SETS.join(", ")}.`,
    );
  const getFile = (name: string) =>
    lacking.includes(name) ? io.locateBundled("persona", "default", name) : path.join(folder, name);

  const questions = [...new Set((await readLines(getFile(FILES.questions))).map(({ text }) => text))];
  const rubric = await asking.resolveRubric({ rubric: getFile(FILES.rubric) });
  if (rubric.scale !== "1-5") throw new InputError(`${getFile(FILES.rubric)} has to ask for a score from 1 to 5.`);
  const { dimensions, decisions } = parseSelfAssessment(await readLines(getFile(FILES.selfAssessment)));
  const { items } = await io.readJson(getFile(FILES.descriptions), z.object({ items: z.array(itemSchema).min(1) }));
  return {
    name: path.basename(folder),
    questions: questions.slice(0, limit),
    rubric,
    dimensions,
    decisions: decisions.slice(0, limit),
    descriptions: items
      .slice(0, limit)
      .map(({ system_A, system_B, ground_truth }) =>
        ground_truth === "A" ? [system_A, system_B] : [system_B, system_A],
      ),
    notes: lacking.map((name) => `${path.basename(folder)} has no ${name}, so the default set's is used.`),
  };
}

/** Without blank lines and comments. */
async function readLines(file: string): Promise<Line[]> {
  const whole = await io.readText(file);
  const lines = whole
    .split(/\r\n?|\n/)
    .map((text, at) => ({ text: text.trim(), place: `${file}:${at + 1}` }))
    .filter(({ text }) => text && !/^#(\s|$)/.test(text));
  if (lines.length === 0) throw new InputError(`${file} is empty. Write one question a line.`);
  return lines;
}
