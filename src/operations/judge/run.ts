import path from "node:path";
import { computeDetection } from "../../analysis/ask/detection";
import { addBrokenRowsNote } from "../../analysis/broken-rows";
import { runJob } from "../../analysis/jobs/run-job";
import { ruleForSets } from "../../analysis/outputs";
import { shortName } from "../../analysis/wording";
import { judgeAll, type Judgement } from "../../ask/judges/judge";
import { resolveRubric, type Rubric } from "../../ask/judges/rubric";
import { SCALES } from "../../ask/judges/scales";
import { listAnswerCaveats, explainUnparsed } from "../../ask/remarks";
import { withRun } from "../../ask/runs/run";
import { DEFAULT_SEED } from "../../probes/recipe";
import { PREDICTIONS_SUFFIX } from "../../protocol/asking";
import { formatQuantity } from "../../protocol/wording";
import { resolveEndpoint } from "../../session/endpoint";
import { claimTraceFile, nameRunOutput } from "../../session/run-files";
import type { OpenSet } from "../../session/session";
import { computeRate } from "../../stats/rates";
import { InputError } from "../../store/errors";
import { firstWords, FOLD_GROUP, type Trace } from "../../traces/trace";
import { defineOperation } from "../operation";
import { assignFoldGroups, buildPrediction } from "./predictions";
import { type JudgeReport, spec } from "./spec";
import { view } from "./view";

const MOST_LISTED = 10;

export const judge = defineOperation(spec, view, async (session, input, task) => {
  const rubric = await resolveRubric(input);
  const [set] = await session.openSets([input.file], input, task);
  const { traces } = set;
  if (traces.length === 0) {
    if (input.shard === undefined) throw new InputError(`There are no traces in ${set.name}.`);
    return { judge: "", output: "", asked: 0, recalled: 0, failed: 0, ...summarise(set, rubric, [], []) };
  }
  await task.claimPage([set], { sources: [rubric.name] });
  const endpoint = resolveEndpoint(input, task, `the text of ${formatQuantity(traces.length, "trace")}`);

  return session.withRespondent(endpoint ? { endpoint } : { lens: session.resolveLens(input) }, task, async (model) => {
    const output = nameRunOutput(
      input,
      [path.parse(set.path).name, rubric.name, shortName(model.name)],
      PREDICTIONS_SUFFIX,
    );
    const sources = [rubric.name, ...model.sources, ...(input.rubric === undefined ? [] : [input.rubric])];
    const { provenance } = ruleForSets(spec.command, [set], sources, {});
    const { write } = await claimTraceFile(output, { ...provenance, inputs: [set.path] }, task);
    const { judgements, counts } = await withRun(output, task, async (run) => {
      const judgements = await judgeAll(run, model, rubric, traces);
      if (judgements.every(({ score }) => score === null))
        throw new InputError(`No trace could be judged. For the first: ${explainUnparsed(judgements[0]) ?? ""}`);
      return { judgements, counts: run.counts };
    });
    const groups = await runJob("assignGroups", traces, task);
    const foldGroups = assignFoldGroups(traces, groups);
    const about = { judge: model.name, rubric: rubric.name };
    await write(
      traces.map((trace, at) => buildPrediction(trace, judgements[at], { ...about, [FOLD_GROUP]: foldGroups[at] })),
    );
    return addBrokenRowsNote({ ...about, ...counts, output, ...summarise(set, rubric, judgements, groups) }, [set]);
  });
});

function summarise(
  { name, traces }: OpenSet,
  rubric: Rubric,
  judgements: readonly Judgement[],
  groups: readonly number[],
): Omit<JudgeReport, "judge" | "output" | "asked" | "recalled" | "failed"> {
  const all = traces.map((trace, index) => ({ ...judgements[index], trace, place: { set: 0, index, id: trace.id } }));
  const labelled = all.flatMap(({ trace: { positive }, score, prediction }, at) =>
    positive === null ? [] : [{ positive, group: groups[at], score, prediction }],
  );
  const heading = { title: "Judge", description: `Against the labels of ${formatQuantity(labelled.length, "trace")}.` };
  const { answers, values } = SCALES[rubric.scale];
  return {
    rubric: rubric.name,
    sets: [name],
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
      const reason = explainUnparsed(judged);
      return reason ? [{ ...judged.place, reason }] : [];
    }),
    leftOut: [],
    notes: [...notesOn(rubric, traces), ...listAnswerCaveats("The judge", judgements)],
  };
}

function notesOn({ name, question }: Rubric, traces: readonly Trace[]): string[] {
  const unknown = traces.flatMap(({ label, positive }) => (positive === null ? (label ?? []) : []));
  return [
    question !== undefined && `The rubric ${name} is “${question.trim()}”`,
    unknown.length > 0 &&
      `The judge is not measured on ${formatQuantity(unknown.length, "trace")} with a label, such as ${JSON.stringify(unknown[0])}, ` +
        'that is neither positive nor negative. Say which are positive, with "Choose the Positive Labels" or --positive.',
  ].filter((note) => note !== false);
}
