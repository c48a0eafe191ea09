import path from "node:path";
import * as z from "zod";
import { shortName } from "../../analysis/wording";
import { turnsAfter, turnsBefore } from "../../ask/continuation-turns";
import { answerEach } from "../../ask/runs/answer-each";
import { formatQuantity } from "../../protocol/wording";
import { claimTraceFile, nameRunOutput, readRows } from "../../session/run-files";
import { selectShard } from "../../session/shard";
import type { Task } from "../../session/task";
import { indexOfLargest } from "../../stats/summary";
import { buildContent } from "../../traces/rewrite/content";
import { digestTurns } from "../../traces/trace";
import { defineOperation, type OperationTask } from "../operation";
import { type ChoiceQuestion, createQuestionParser } from "./questions";
import { type ChoicesInput, type ChoicesRow, spec } from "./spec";
import { view, viewRow } from "./view";

export const askChoices = defineOperation(
  spec,
  view,
  async (session, input, task: OperationTask<never, ChoicesRow>) => {
    const { file, out, outFolder } = input;
    const questions = await selectQuestions(input, task);
    if (questions.length === 0) return { answered: 0 };

    return session.withLensRespondent(session.resolveLens(input), task, async (model) => {
      const rows = questions.map(({ id, turns }) => ({ id, text: digestTurns(turns) }));
      const claim = { command: spec.command, sources: [file, ...model.sources], rows, inputs: [file] };
      const name = nameRunOutput(input, [path.parse(file).name, shortName(model.name)], ".jsonl");
      const output = (out ?? outFolder) === undefined ? undefined : await claimTraceFile(name, claim, task);
      const questioning = {
        title: `Asking ${formatQuantity(questions.length, "question")}`,
        items: questions,
        output,
        buildKey: ({ turns, choices }: ChoiceQuestion) => ["logprobs", model.fingerprint, digestTurns(turns), choices],
        schema: z.array(z.number()),
        ask: ({ turns, choices }: ChoiceQuestion) => model.logprobs(turns, choices, task.signal),
        buildRows: (question: ChoiceQuestion, logprobs: number[]) => [buildRow(question, logprobs, model.name)],
      };
      let answered = 0;
      for await (const outcome of answerEach(questioning, task)) {
        const { id, choices } = outcome.item;
        if ("error" in outcome) task.onProblem(`Question ${id}: ${outcome.error.message}`);
        else {
          const row = { id, logprobs: outcome.answer };
          await task.emit(row, () => viewRow(row, choices));
          answered++;
        }
      }
      return { answered, model: model.name, output: answered > 0 ? output?.file : undefined };
    });
  },
);

async function selectQuestions(input: ChoicesInput, task: Task): Promise<ChoiceQuestion[]> {
  const { file, ids, limit, shard } = input;
  const { items, brokenRows } = await readRows(input, createQuestionParser(), task);
  if (items.length + brokenRows === 0) task.onProblem(`${file}: it holds no rows.`);
  for (const id of ids ?? [])
    if (!items.some((item) => item.id === id)) task.onProblem(`${file}: no row has the id "${id}".`);
  const isInShard = selectShard(shard);
  return items
    .filter(({ id }) => ids?.includes(id) ?? true)
    .slice(0, limit)
    .filter((_, place) => isInShard(place));
}

function buildRow(question: ChoiceQuestion, logprobs: readonly number[], model: string): object {
  const { id, turns, choices } = question;
  const likeliest = choices[indexOfLargest(logprobs)];
  const answered = turnsAfter(turnsBefore(turns, { kind: "end" }), likeliest);
  return { id, likeliest, choices, logprobs, model, ...buildContent(answered) };
}
