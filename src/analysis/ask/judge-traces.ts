import path from "node:path";
import { judge, type Judgement } from "../../ask/judges/judge";
import { type Rubric, SCALES } from "../../ask/judges/rubric";
import { remarksOn, whyUnparsed } from "../../ask/remarks";
import type { Respondent } from "../../ask/respondent";
import { claimRunOutput, nameOutput } from "../../ask/runs/output";
import { type Run, withRun } from "../../ask/runs/run";
import type { TraceSet } from "../../probes/dataset";
import { DEFAULT_SEED } from "../../probes/recipe";
import { PREDICTIONS_SUFFIX } from "../../protocol/asking";
import type { JudgeReport } from "../../protocol/asking-result";
import type { Destination } from "../../protocol/probes";
import { counted } from "../../protocol/wording";
import { computeRate } from "../../stats/rates";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { buildContent } from "../../traces/rewrite/content";
import { firstWords, FOLD_GROUP, type Label, computeTextHash, type Trace } from "../../traces/trace";
import { runJob } from "../jobs/run-job";
import { type Permission, ruleForSets } from "../outputs";
import { shortName } from "../wording";
import { computeDetection } from "./detection";

export interface JudgeInput extends Permission {
  readonly set: Required<TraceSet>;
  readonly rubric: Rubric;
  readonly destination: Destination;
  /** Tells this part of a file from its others, in the default name. */
  readonly part?: string;
}

const MOST_LISTED = 10;

export function judgeAll(run: Run, respondent: Respondent, rubric: Rubric, traces: readonly Trace[]) {
  return run.map(`Judging ${counted(traces.length, "trace")}`, respondent, traces, (model, { turns }) =>
    judge(model, rubric, turns),
  );
}

/** Writes a predictions file with a row for each trace, and reports on it. */
export async function judgeTraces(
  respondent: Respondent,
  { set, rubric, destination, part, ...permission }: JudgeInput,
  task: TaskContext = {},
): Promise<JudgeReport> {
  const { name, traces } = set;
  if (traces.length === 0) throw new InputError(`There are no traces in ${name}.`);
  const words = [path.parse(set.path).name, rubric.name, shortName(respondent.name), part ?? []].flat();
  const output = nameOutput(destination, words, PREDICTIONS_SUFFIX);
  const { write } = await claimRunOutput(
    output,
    ruleForSets("ask judge", [set], [rubric.name, ...respondent.sources, ...(permission.inputs ?? [])], permission),
  );
  const { judgements, counts } = await withRun(output, task, async (run) => ({
    judgements: await judgeAll(run, respondent, rubric, traces),
    counts: run.counts,
  }));
  if (judgements.every(({ score }) => score === null))
    throw new InputError(`No trace could be judged. For the first: ${whyUnparsed(judgements[0]) ?? ""}`);
  const about = { judge: respondent.name, rubric: rubric.name };
  const groups = await runJob("assignGroups", traces, task);
  const foldGroups = assignFoldGroups(traces, groups);
  const rows = traces.map((trace, at) =>
    buildPrediction(trace, judgements[at], { ...about, [FOLD_GROUP]: foldGroups[at] }),
  );
  await write(rows);

  const all = traces.map((trace, index) => ({ ...judgements[index], trace, place: { set: 0, index, id: trace.id } }));
  const labelled = all.flatMap(({ trace: { positive }, score, prediction }, at) =>
    positive === null ? [] : [{ positive, group: groups[at], score, prediction }],
  );
  const heading = { title: "Judge", description: `Against the labels of ${counted(labelled.length, "trace")}.` };
  const { answers, values } = SCALES[rubric.scale];
  return {
    ...about,
    ...counts,
    sets: [name],
    output,
    traces: traces.length,
    flagged: computeRate(
      judgements.map(({ prediction }) => prediction),
      groups,
    ),
    answers: answers.map((answer, at) => ({
      answer,
      traces: judgements.filter(({ likeliest }) => likeliest === values[at]).length,
    })),
    detections: labelled.length > 0 ? [computeDetection(heading, labelled, labelled, DEFAULT_SEED)] : [],
    highest: all
      .flatMap(({ place, score, trace }) => (score === null ? [] : [{ place, score, trace }]))
      .sort((a, b) => b.score - a.score)
      .slice(0, MOST_LISTED)
      .map(({ place, score, trace }) => ({ ...place, score, opening: firstWords(trace.turns) })),
    unparsed: all.flatMap((judged) => {
      const reason = whyUnparsed(judged);
      return reason ? [{ ...judged.place, reason }] : [];
    }),
    leftOut: [],
    notes: [...notesOn(rubric, traces), ...remarksOn("The judge", judgements)],
  };
}

function notesOn({ name, question }: Rubric, traces: readonly Trace[]): string[] {
  const unknown = traces.flatMap(({ label, positive }) => (positive === null ? (label ?? []) : []));
  return [
    question !== undefined && `The rubric ${name} is “${question.trim()}”`,
    unknown.length > 0 &&
      `The judge is not measured on ${counted(unknown.length, "trace")} with a label, such as ${JSON.stringify(unknown[0])}, ` +
        'that is neither positive nor negative. Say which are positive, with "Choose the Positive Labels" or --positive.',
  ].filter((note) => note !== false);
}

/** A prediction's row has none of the fields that grouped its trace, so it names the group, by the first trace in it. */
function assignFoldGroups(traces: readonly Trace[], groups: readonly number[]): (Label | undefined)[] {
  const names = new Map<number, string>();
  return traces.map(({ turns, group, fields }, at) => {
    if (group === undefined) return fields?.[FOLD_GROUP];
    if (!names.has(groups[at])) names.set(groups[at], computeTextHash(turns));
    return names.get(groups[at]);
  });
}

/** It holds the trace too, so that the file opens like any other, and can be trained on by either label. */
function buildPrediction({ id, turns, label }: Trace, { reply, ...judgement }: Judgement, about: object): object {
  return {
    id,
    ...judgement,
    // Under its own name, it would be read as the trace's reply.
    judge_wrote: reply,
    ...about,
    text_hash: computeTextHash(turns),
    true_label: label ?? undefined,
    ...buildContent(turns),
  };
}
