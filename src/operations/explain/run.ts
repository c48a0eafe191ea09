import path from "node:path";
import type * as z from "zod";
import type { Analyser } from "../../analysis/analyser";
import { SetExplainer } from "../../analysis/explain/explain-set";
import { explainTrace, listProbeNotes, listScoredSentences } from "../../analysis/explain/explain-trace";
import { loadFeatureReadout } from "../../analysis/explain/feature-readout";
import { describeRescoring, rescoreWithout } from "../../analysis/explain/rescore";
import { TrainingTraces } from "../../analysis/explain/training-traces";
import { runJob } from "../../analysis/jobs/run-job";
import { scoredReading } from "../../analysis/probes/read-dataset";
import type { TraceAnalysis } from "../../analysis/trace-analysis";
import type { Curve } from "../../probes/curve";
import type { TraceSet } from "../../probes/dataset";
import { getBaseline } from "../../probes/explain/attribution";
import type { Probe } from "../../probes/probe";
import { describeTurnedSides } from "../../probes/sides";
import { formatQuantity } from "../../protocol/wording";
import { listPositions } from "../../readings/sentences";
import type { Task } from "../../session/task";
import { requireCapability } from "../../sources/capabilities";
import { stampSource } from "../../sources/source";
import { InputError, UsageError } from "../../store/errors";
import type { Trace } from "../../traces/trace";
import { defineOperation } from "../operation";
import { analyseEach } from "../shared/trace-rows";
import { describeFeatures } from "./describe-features";
import { type ExplainResult, type SetResult, spec, type TraceResult, type WithoutSentence } from "./spec";
import { view } from "./view";

type Input = z.output<typeof spec.input>;

const NEAREST = 3;

export const explain = defineOperation(spec, view, async (session, input, task): Promise<ExplainResult> => {
  const { trace: given, without } = input;
  const [set]: TraceSet[] = given
    ? [{ name: path.basename(input.file), traces: [given] }]
    : await session.openSets([input.file], input, task);
  if (given) task.firstTraces.push(given);
  if (set.traces.length === 0) throw new InputError(`There is no trace to explain in ${set.name}.`);
  if (set.traces.length > 1 && (without ?? input.training) !== undefined)
    throw new UsageError("A sentence can be left out, and the nearest training traces found, for one trace only.");
  const training = await session.openSets(input.training ?? [], { ...input, ids: undefined, limit: undefined }, task);
  await task.claimPage(given ? training : [set, ...training]);
  const analyser = await session.openLens(session.resolveLens(input), task);
  const probe = chooseProbe(analyser, input);
  requireCapability(analyser.source.kind, "each token");
  if (set.traces.length > 1) return explainSet(analyser, probe, set, input.top, task);

  const [trace] = set.traces;
  const options = { priority: "screen", signal: task.signal, probes: [probe], isDraft: !!given } as const;
  const analysis = await analyser.analyse(trace.turns, options);
  const [curve] = analysis.curves;
  const explanation = describeFeatures(analysis.lens, await explainTrace(trace, analysis, curve, input.top, task));
  let result: TraceResult = { kind: "trace", ...explanation, nearest: [], ...stampSource(analyser.source) };
  if (training.length > 0) task.partial(result);
  const known = await loadTrainingTraces(analyser, probe, training, task);
  const rows = curve.points.map(({ position }) => analysis.rows[position]);
  result = { ...result, nearest: known.findNearest(rows, NEAREST) };
  // Their labels are shown, which a later blind review of their files has to know.
  const unopened = result.nearest.filter((near) => ![set, ...training].some((opened) => opened.path === near.path));
  task.onSets?.(unopened.map((near) => ({ name: near.set, path: near.path, traces: [] })));
  if (without === undefined) return result;
  const onScore = (soFar: WithoutSentence) => task.partial({ ...result, without: soFar });
  return { ...result, without: await leaveOutSentence(analyser, { trace, analysis, curve, without, onScore }, task) };
});

function chooseProbe({ probes }: Analyser, { probes: named = [], probeName }: Input): Probe {
  if (named.length > 1) throw new UsageError("A score is explained under one probe at a time. Name only one.");
  const probe = probes.find(({ name }) => name === (probeName ?? name));
  if (probe) return probe;
  throw new UsageError(
    probeName === undefined
      ? "This lens has no probe, so there is no score to explain. Train one, or name a probe's file."
      : `This lens has no probe called "${probeName}".`,
  );
}

async function explainSet(
  analyser: Analyser,
  probe: Probe,
  set: TraceSet,
  top: number,
  task: Task,
): Promise<SetResult> {
  const { lens, probes } = analyser;
  const readout = await loadFeatureReadout(probe, lens, task);
  const explainer = new SetExplainer(probe, readout);
  const places = new Map(set.traces.map((trace, index) => [trace, index]));
  let [trainedOn, unscored] = [0, 0];
  for await (const [trace, analysis] of analyseEach(analyser, set.traces, task)) {
    const curve = analysis.curves[probes.indexOf(probe)];
    explainer.add(trace, { set: set.name, index: places.get(trace) ?? 0, id: trace.id }, analysis, curve);
    if (curve.score === null) unscored++;
    else if (analysis.notices.some((notice) => notice.kind === "trained on" && notice.probe === probe.name))
      trainedOn++;
  }
  const groups = explainer.summarise(top).map((group) => describeFeatures(lens, group));
  if (groups.length === 0) throw new InputError(`${probe.name} gives no trace in ${set.name} a score.`);
  const notes = [
    ...listProbeNotes(probe, lens, readout),
    ...describeTurnedSides(set.traces, probe.labels),
    ...(trainedOn > 0
      ? [`The probe was trained on ${formatQuantity(trainedOn, "trace")} here, or on near-duplicates.`]
      : []),
    ...(unscored > 0 ? [`${formatQuantity(unscored, "trace")} left out: there is no token to score.`] : []),
  ];
  return {
    kind: "set",
    set: set.name,
    probe: probe.name,
    ...getBaseline(probe),
    groups,
    notes,
    ...stampSource(analyser.source),
  };
}

/** Those that this machine remembers, or else those in some files that the probe recognises, which it then remembers. */
async function loadTrainingTraces(analyser: Analyser, probe: Probe, sets: readonly TraceSet[], task: Task) {
  const known = new TrainingTraces(analyser.lens, probe);
  if (sets.length === 0) await known.recall(probe);
  for (const set of sets) {
    const sketches = probe.training?.sketches;
    // An imported probe does not say what it was trained on, and the user's word stands.
    const isSeen = sketches && (await runJob("findSeenTraces", { sketches, traces: set.traces }, task));
    const traces = set.traces.filter((_, at) => isSeen?.[at] ?? true);
    if (traces.length === 0) throw new InputError(`${probe.name} was trained on no trace in ${set.name}.`);
    for await (const outcome of analyser.analyseAll(traces, task, () => [])) {
      if ("error" in outcome) task.onProblem(`Trace ${outcome.trace.id}: ${outcome.error.message}`);
      const reading = "analysis" in outcome ? scoredReading(outcome.analysis, probe) : undefined;
      if (reading) known.add(set, outcome.trace, reading.rows);
    }
  }
  if (sets.length > 0) await known.keep(probe);
  return known;
}

interface LeaveOutInput {
  readonly trace: Trace;
  readonly analysis: TraceAnalysis;
  readonly curve: Curve;
  /** The sentence's number. */
  readonly without: number;
  readonly onScore: (soFar: WithoutSentence) => void;
}

async function leaveOutSentence(
  analyser: Analyser,
  { trace: { turns }, analysis, curve, without, onScore }: LeaveOutInput,
  task: Task,
): Promise<WithoutSentence> {
  const sentences = listScoredSentences(analysis, curve);
  const sentence = sentences.at(without - 1);
  if (!sentence)
    throw new UsageError(`There is no sentence ${without}: the trace has ${sentences.length} that are scored.`);
  const { text, tokens } = analysis.input;
  if (!tokens[sentence.first].place)
    throw new UsageError(`Sentence ${without} is the chat template's own text, which cannot be left out.`);
  const named = {
    sentence: without,
    text: text.slice(tokens[sentence.first].span.start, tokens[sentence.last].span.end),
  };
  const positions = listPositions(sentence);
  const rescoring = await rescoreWithout(
    analyser,
    { turns, analysis, probe: curve.probe, positions, onScore: (score) => onScore({ ...named, score }) },
    task,
  );
  const randomChanges = rescoring.random.map(({ change }) => change);
  return { ...named, score: rescoring.after, randomChanges, summary: describeRescoring(rescoring) };
}
