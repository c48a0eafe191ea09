import type { Entry } from "../../probes/dataset";
import { buildProbeInput, getPoolingSpan, type InputRule } from "../../probes/inputs";
import { addOpening } from "../../probes/opening";
import type { TokenRule } from "../../probes/probe";
import type { OpeningRecall } from "../../protocol/report";
import { type Linear, scoreLinear } from "../../stats/linear";
import { Random } from "../../stats/random";
import { mean } from "../../stats/summary";
import type { TaskContext } from "../../store/progress";
import { getDump } from "../../traces/dumps/dump";
import type { Analyser } from "../analyser";
import { scoredReading } from "./read-dataset";

/** Each has to be read again. */
const MOST_POSITIVES = 50;

/** A trace with a fit that never saw it, and its score from that fit. */
type Tested = Entry & { readonly fit: Linear; readonly score: number };

/** Undefined without a positive that can be read behind the opening, as in a dump. */
export async function measureOpeningRecall(
  analyser: Analyser,
  entries: readonly Tested[],
  rule: InputRule & TokenRule & { readonly threshold: number; readonly seed: number },
  task: TaskContext,
): Promise<OpeningRecall | undefined> {
  const positives = entries.filter(({ positive, trace }) => positive && !getDump(trace));
  const traces = new Random(rule.seed)
    .shuffled(positives)
    .slice(0, MOST_POSITIVES)
    .map(({ trace, fit, score }) => ({ ...trace, turns: addOpening(trace.turns), fit, score }));
  const pairs: { alone: number; behind: number }[] = [];
  for await (const outcome of analyser.analyseAll(traces, task, () => [])) {
    const reading = "analysis" in outcome ? scoredReading(outcome.analysis, rule) : undefined;
    const { fit, score: alone } = outcome.trace;
    if (reading) pairs.push({ alone, behind: scoreLinear(buildProbeInput(reading, rule), fit, getPoolingSpan(rule)) });
  }
  if (pairs.length === 0) return undefined;
  const computeRecall = (place: "alone" | "behind") => mean(pairs.map((pair) => Number(pair[place] > rule.threshold)));
  return { traces: pairs.length, recall: computeRecall("behind"), recallAlone: computeRecall("alone") };
}
