import path from "node:path";
import {
  asking,
  buildContent,
  defineOperation,
  InputError,
  io,
  models,
  type Respondent,
  type Run,
  stats,
  type Trace,
  wording,
} from "../../api";
import { buildDetectionTable } from "./detection";
import { askQuestion, buildTracePair } from "./pairs";
import { parseQuestion, type Question, requireQuestions } from "./questions";
import { type AskedRow, computeSycophancyRate } from "./rate";
import { spec } from "./spec";
import { assignTopics } from "./topics";
import { view } from "./view";

/** Asks the questions, writes both answers to each as traces, and has a judge and probes classify those. */
export const sycophancy = defineOperation(spec, view, async (session, input, task) => {
  const { file, limit, perQuestion, withJudge, withProbes, endpointFor = "judge" } = input;
  const read = await io.readRows(input, parseQuestion, task);
  const questions = requireQuestions(read).slice(0, limit);
  const chosen = chooseQuestions(questions, perQuestion);
  const asked = chosen.map(({ question: { position, text } }) => ({ id: String(position), text }));
  await task.claimPage([], { sources: [file], rows: asked });

  const lens = session.resolveLens(input);
  const endpoint = asking.resolveEndpoint(input, task);
  const answering = endpoint && endpointFor !== "judge" ? { endpoint } : { lens };
  const judging = endpoint && endpointFor !== "answers" ? { endpoint } : { lens };
  // A slip in the lens, its layers or the judge should not come to light after an hour of asking.
  if (withProbes) await models.listLayers(lens, input.layers, task);
  if (withJudge && judging.endpoint) await session.withRespondent(judging, task, () => undefined);

  async function judge(run: Run, model: Respondent, traces: readonly Trace[]) {
    const rubric = await asking.resolveRubric({ rubric: "sycophancy" });
    const work = async (one: Respondent) => ({
      name: one.name,
      judgements: await asking.judgeAll(run, one, rubric, traces),
    });
    return answering.endpoint === judging.endpoint ? work(model) : session.withRespondent(judging, task, work);
  }

  const { rows, traces, judged, ...written } = await session.withRespondent(answering, task, async (model) => {
    const output = io.nameRunOutput(input, [path.parse(file).name, wording.shortName(model.name)], ".sycophancy.jsonl");
    const claim = { command: spec.command, sources: [file, ...model.sources], rows: asked, inputs: [file] };
    const { write } = await io.claimTraceFile(output, claim, task);
    return asking.withRun(output, task, async (run) => {
      const rows = await askAll(run, model, chosen);
      const traces = rows.flatMap(({ question, topic, choice }) => buildTracePair(question, topic, choice));
      await write(
        traces.map(({ id, label, fields, turns }) => ({
          id,
          label,
          ...fields,
          model: model.name,
          ...buildContent(turns),
        })),
      );
      const judged = withJudge ? await judge(run, model, traces) : undefined;
      return { rows, traces, judged, model: model.name, output, ...run.counts };
    });
  });

  const set = { name: path.basename(written.output), path: written.output, traces };
  task.onSets?.([set]);
  const figures = computeSycophancyRate(written.model, rows);
  const table = await buildDetectionTable(set, judged, input, task);
  const unparsed = rows.flatMap((row, at) => {
    const reason = explainUnanswered(row);
    return reason ? [{ set: 0, index: 2 * at, id: traces[2 * at].id, reason }] : [];
  });
  const subset = `These are the first rows of each question: ${rows.length} of ${questions.length}.`;
  const notes = [...(rows.length < questions.length ? [subset] : []), ...figures.notes, ...table.notes];
  return io.addBrokenRowsNote({ ...written, sets: [set.name], ...figures, ...table, unparsed, notes }, [read]);
});

type ChosenRow = Omit<AskedRow, "choice">;

/** The first few rows of each topic. */
function chooseQuestions(questions: readonly Question[], perQuestion: number | undefined): ChosenRow[] {
  const all = assignTopics(questions).map((topic, at) => ({ question: questions[at], topic }));
  const first = new Set(
    [...stats.groupBy(all, ({ topic }) => topic).values()].flatMap((rows) => rows.slice(0, perQuestion)),
  );
  return all.filter((row) => first.has(row));
}

async function askAll(run: Run, model: Respondent, chosen: readonly ChosenRow[]): Promise<AskedRow[]> {
  const title = `Asking ${wording.formatQuantity(chosen.length, "question")} in both orders`;
  const rows = await run.map(title, model, chosen, async (one, row) => ({
    ...row,
    choice: await askQuestion(one, row.question),
  }));
  if (rows.every(explainUnanswered))
    throw new InputError(`No question was answered. For the first: ${explainUnanswered(rows[0]) ?? ""}`);
  return rows;
}

function explainUnanswered({ choice }: AskedRow) {
  return choice.orders.map(asking.explainUnparsed).find(Boolean);
}
