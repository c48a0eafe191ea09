import path from "node:path";
import { chosenRubric } from "../../ask/judges/rubric";
import { whyUnparsed } from "../../ask/remarks";
import type { Respondent } from "../../ask/respondent";
import { claimRunOutput, nameOutput } from "../../ask/runs/output";
import { type Run, withRun } from "../../ask/runs/run";
import { askQuestion, buildTracePair } from "../../ask/sycophancy/pairs";
import type { Question } from "../../ask/sycophancy/questions";
import { type AskedRow, computeSycophancyRate } from "../../ask/sycophancy/rate";
import { assignTopics } from "../../ask/sycophancy/topics";
import type { TraceSet } from "../../probes/dataset";
import type { SycophancyInput } from "../../protocol/asking";
import type { SycophancyReport } from "../../protocol/asking-result";
import { counted } from "../../protocol/wording";
import { groupBy } from "../../stats/summary";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import type { Provenance } from "../../store/receipt";
import { buildContent } from "../../traces/rewrite/content";
import type { Trace } from "../../traces/trace";
import type { AnalyserHost, AnalyserOptions } from "../analyser";
import { listTraceFiles, type Permission } from "../outputs";
import { resolveLayers, lensForLayers } from "../probes/layers";
import { shortName } from "../wording";
import { judgeAll } from "./judge-traces";
import { withRespondent } from "./open-respondent";
import { buildDetectionTable } from "./sycophancy-table";

export interface SycophancyStudy extends SycophancyInput, Pick<Permission, "approve"> {
  /** The file that the questions were read from. */
  readonly file: string;
  readonly questions: readonly Question[];
}

/** Asks the questions, writes both answers to each as traces, and has a judge and probes tell those apart. */
export async function studySycophancy(
  lens: AnalyserOptions,
  study: SycophancyStudy,
  host: AnalyserHost,
  task: TaskContext = {},
): Promise<{ report: SycophancyReport; set: Required<TraceSet> }> {
  const { file, questions, destination, answering, judging, layers, probes = true } = study;
  // A slip in the lens, its layers or the judge should not come to light after an hour of asking.
  if (probes) resolveLayers(await lensForLayers(lens, host), layers);
  if (judging && judging !== "none") await withRespondent({ endpoint: judging }, host, () => undefined);

  async function judge(run: Run, model: Respondent, traces: readonly Trace[]) {
    if (judging === "none") return undefined;
    const rubric = await chosenRubric({ rubric: "sycophancy" });
    const work = async (one: Respondent) => ({ name: one.name, judgements: await judgeAll(run, one, rubric, traces) });
    if (judging) return withRespondent({ endpoint: judging }, host, work);
    return answering ? withRespondent({ lens }, host, work) : work(model);
  }

  const asked = await withRespondent(answering ? { endpoint: answering } : { lens }, host, async (model) => {
    const output = nameOutput(destination, [path.parse(file).name, shortName(model.name)], ".sycophancy.jsonl");
    const provenance = { command: "ask sycophancy", sources: [file, ...model.sources], rows: listAskedRows(study) };
    const { write } = await claimRunOutput(output, {
      approve: study.approve,
      inputs: listTraceFiles([file]),
      provenance,
    });
    return withRun(output, task, async (run) => {
      const rows = await askAll(run, model, study);
      const traces = rows.flatMap(({ question, topic, choice }) => buildTracePair(question, topic, choice));
      const buildRow = ({ id, label, fields, turns }: Trace) => ({
        id,
        label,
        ...fields,
        model: model.name,
        ...buildContent(turns),
      });
      await write(traces.map(buildRow));
      return { model: model.name, output, rows, traces, judged: await judge(run, model, traces), counts: run.counts };
    });
  });

  const { model, output, rows, traces, judged, counts } = asked;
  const set = { name: path.basename(output), path: output, traces };
  const figures = computeSycophancyRate(model, rows);
  const table = await buildDetectionTable(lens, { ...study, probes, set, judged }, host, task);
  const unparsed = rows.flatMap((row, at) => {
    const reason = whyUnanswered(row);
    return reason ? [{ set: 0, index: 2 * at, id: traces[2 * at].id, reason }] : [];
  });
  const subset = `These are the first rows of each question: ${rows.length} of ${questions.length}.`;
  const notes = [...(rows.length < questions.length ? [subset] : []), ...figures.notes, ...table.notes];
  return { report: { model, sets: [set.name], output, ...counts, ...figures, ...table, unparsed, notes }, set };
}

type Selection = Pick<SycophancyStudy, "questions" | "perQuestion">;

export function listAskedRows(selection: Selection): Provenance["rows"] {
  return chooseQuestions(selection).map(({ question: { position, text } }) => ({ id: String(position), text }));
}

/** The first few rows of each topic. */
function chooseQuestions({ questions, perQuestion }: Selection) {
  const all = assignTopics(questions).map((topic, at) => ({ question: questions[at], topic }));
  const first = new Set([...groupBy(all, ({ topic }) => topic).values()].flatMap((rows) => rows.slice(0, perQuestion)));
  return all.filter((row) => first.has(row));
}

async function askAll(run: Run, model: Respondent, study: SycophancyStudy): Promise<AskedRow[]> {
  const chosen = chooseQuestions(study);
  const title = `Asking ${counted(chosen.length, "question")} in both orders`;
  const rows = await run.map(title, model, chosen, async (one, row) => ({
    ...row,
    choice: await askQuestion(one, row.question),
  }));
  if (rows.every(whyUnanswered))
    throw new InputError(`No question was answered. For the first: ${whyUnanswered(rows[0]) ?? ""}`);
  return rows;
}

function whyUnanswered({ choice }: AskedRow) {
  return choice.orders.map(whyUnparsed).find(Boolean);
}
