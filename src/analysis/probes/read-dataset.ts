import { memoryBytes } from "../../engine/memory";
import { noteSource } from "../../sources/source";
import { randomScorer } from "../../probes/controls/random";
import { type Dataset, type Entry, leaveOut } from "../../probes/dataset";
import { buildProbeInput, type InputRule, type ScoredRows } from "../../probes/inputs";
import { checkPooledRule, type PooledRule, type Probe, type TokenRule } from "../../probes/probe";
import { formatQuantity } from "../../protocol/wording";
import type { Matrix } from "../../stats/matrix";
import { groupBy, mean, range } from "../../stats/summary";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { formatBytes } from "../../store/units";
import type { Analyser } from "../analyser";
import type { Notice, TraceAnalysis } from "../trace-analysis";

/** A trace that has at least one scored token. */
export interface ScoredReading extends ScoredRows {
  readonly analysis: TraceAnalysis;
  readonly positions: readonly number[];
}

interface ReadDatasetInput<Kind, Taken> {
  readonly rule: PooledRule;
  /** The probes whose curves are wanted. By default none. */
  readonly selectProbes?: (entry: Kind) => readonly Probe[];
  /** Extracts what to keep of a reading, which is itself too large to keep. Undefined where it has no score after all. */
  readonly take: (reading: ScoredReading, entry: Kind) => Taken | undefined;
}

/** The notices that cast doubt on a trace's numbers. */
const DOUBTS: Partial<Record<Notice["kind"], string>> = {
  "poor fit": "a poor fit of the SAE",
};
const MOST_IDS_NAMED = 5;

/** Each reading is cached as it ends, so work that was cancelled goes on where it stopped. */
export async function readDataset<Kind extends Entry, Taken extends object>(
  analyser: Analyser,
  dataset: Dataset<Kind>,
  { rule, selectProbes = () => [], take }: ReadDatasetInput<Kind, Taken>,
  task: TaskContext,
): Promise<Dataset<Kind & Taken>> {
  checkPooledRule(analyser.lens, rule);
  const entries: (Kind & Taken)[] = [];
  const unscored: Kind[] = [];
  const failures: { entry: Kind; message: string }[] = [];
  const doubts: { id: string; doubt: string }[] = [];
  const traces = dataset.entries.map((entry) => ({ ...entry.trace, entry }));
  for await (const outcome of analyser.analyseAll(traces, { ...task, takesPooled: true }, ({ entry }) =>
    selectProbes(entry),
  )) {
    const { entry, id } = outcome.trace;
    if ("error" in outcome) {
      failures.push({ entry, message: outcome.error.message });
      continue;
    }
    const reading = scoredReading(outcome.analysis, rule);
    const taken = reading && take(reading, entry);
    if (taken) entries.push({ ...entry, ...taken });
    else unscored.push(entry);
    for (const { kind } of outcome.analysis.notices) if (DOUBTS[kind]) doubts.push({ id, doubt: DOUBTS[kind] });
  }

  const leftOut = [
    ...leaveOut(
      "unscored",
      unscored,
      "there is no token in a role that is scored. Check the text field and the roles.",
    ),
    ...[...groupBy(failures, ({ message }) => message)].flatMap(([message, failed]) =>
      leaveOut(
        "unreadable",
        failed.map(({ entry }) => entry),
        message,
      ),
    ),
  ];
  if (entries.length === 0)
    throw new InputError(["No trace has a score.", ...leftOut.map(({ message }) => message)].join(" "));
  const notes = [...groupBy(doubts, ({ doubt }) => doubt)].map(([doubt, { length }]) => {
    const ids = doubts.filter((one) => one.doubt === doubt).map(({ id }) => id);
    const named = ids.slice(0, MOST_IDS_NAMED).join(", ") + (length > MOST_IDS_NAMED ? " and more" : "");
    return `The figures include ${formatQuantity(length, "trace")} with ${doubt}: ${named}.`;
  });
  return {
    ...dataset,
    entries,
    leftOut: [...dataset.leftOut, ...leftOut],
    notes: [...new Set([...dataset.notes, ...notes, ...noteSource(analyser.source)])],
  };
}

/** @param hookIndex A token can be an attention sink at one hook and not at another. */
export function scoredReading(analysis: TraceAnalysis, rule: TokenRule, hookIndex = 0): ScoredReading | undefined {
  const positions = range(analysis.rows.length).filter((position) => analysis.isScored(position, rule, hookIndex));
  if (positions.length === 0) return undefined;
  const [rows, turns] = [positions.map((at) => analysis.rows[at]), positions.map((at) => analysis.turnAt(at))];
  return { analysis, positions, rows, turns };
}

/** Returns a function that takes a probe's input from a reading, with what the controls need. */
export function measurer(rule: InputRule, seed: number) {
  const scoreRandomly = randomScorer(rule, seed);
  return (reading: ScoredReading) => {
    const { analysis, positions } = reading;
    const input = buildProbeInput(reading, rule);
    return { input, norm: mean(positions.map((at) => analysis.normAt(at))), randomScores: scoreRandomly(input) };
  };
}

/** Returns a function that counts the inputs that are kept, and stops the work before they fill the memory. */
export function memoryGuard(): (input: Matrix) => Matrix {
  const limit = memoryBytes() / 2;
  let bytes = 0;
  return (input) => {
    bytes += input.values.byteLength * (input.sparse ? 2 : 1);
    if (bytes <= limit) return input;
    throw new InputError(
      `The inputs take over ${formatBytes(limit)}, half of the memory that there is. Use fewer traces or layers, or a ` +
        "pooling such as turn or mean: peak, window, attention and auto keep every token.",
    );
  };
}
