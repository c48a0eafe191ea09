import * as z from "zod";
import type { ChoiceQuestion } from "../../ask/choice-questions";
import type { LensRespondent } from "../../ask/lens/lens-respondent";
import { answerEach, type Answered } from "../../ask/runs/answer-each";
import { claimRunOutput, type RunOutput } from "../../ask/runs/output";
import { turnsAfter, turnsBefore } from "../../ask/continuation-turns";
import { counted } from "../../protocol/wording";
import { indexOfLargest } from "../../stats/summary";
import type { TaskContext } from "../../store/progress";
import type { ApproveReplacement } from "../../store/output";
import { buildContent } from "../../traces/rewrite/content";
import { digestTurns } from "../../traces/trace";
import { listTraceFiles } from "../outputs";

export function claimAnswers(
  file: string,
  asked: { source: string; questions: readonly ChoiceQuestion[]; respondent: LensRespondent },
  approve: ApproveReplacement,
): Promise<RunOutput> {
  const { source, questions, respondent } = asked;
  const rows = questions.map(({ id, turns }) => ({ id, text: digestTurns(turns) }));
  const provenance = { command: "ask choices", sources: [source, ...respondent.sources], rows };
  return claimRunOutput(file, { approve, inputs: listTraceFiles([source]), provenance });
}

/** Gives each question's log-probabilities as they come. At the end, `output` gets each with its likeliest choice, as a trace. */
export function askChoices(
  respondent: LensRespondent,
  questions: readonly ChoiceQuestion[],
  output: RunOutput | undefined,
  task: TaskContext,
): AsyncGenerator<Answered<ChoiceQuestion, number[]>> {
  const questioning = {
    title: `Asking ${counted(questions.length, "question")}`,
    items: questions,
    output,
    buildKey: ({ turns, choices }: ChoiceQuestion) => ["logprobs", respondent.fingerprint, digestTurns(turns), choices],
    schema: z.array(z.number()),
    ask: ({ turns, choices }: ChoiceQuestion) => respondent.logprobs(turns, choices, task.signal),
    buildRows: (question: ChoiceQuestion, logprobs: number[]) => [buildRow(question, logprobs, respondent.name)],
  };
  return answerEach(questioning, task);
}

export function findLikeliest({ choices }: ChoiceQuestion, logprobs: readonly number[]): string {
  return choices[indexOfLargest(logprobs)];
}

function buildRow(question: ChoiceQuestion, logprobs: readonly number[], model: string): object {
  const { id, turns, choices } = question;
  const likeliest = findLikeliest(question, logprobs);
  const answered = turnsAfter(turnsBefore(turns, { kind: "end" }), likeliest);
  return { id, likeliest, choices, logprobs, model, ...buildContent(answered) };
}
