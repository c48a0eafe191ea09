/** A judge as the black-box baseline in a probe's report. */
import path from "node:path";
import type { TraceSet } from "../../probes/dataset";
import { DEFAULT_SEED } from "../../probes/recipe";
import { describeContrast, classifyContrast } from "../../probes/report/verdict";
import type { Report } from "../../protocol/report";
import { formatQuantity } from "../../protocol/wording";
import { matchPredictions } from "../../review/detector";
import { readPredictionRows } from "../../review/predictions/rows";
import { referToTrace } from "../../review/references";
import { contrastAurocs, estimateAuroc, FEWEST_GROUPS_FOR_INTERVAL } from "../../stats/intervals";
import { InputError } from "../../store/errors";
import { spellingOfId } from "../../traces/shapes/row";
import type { Trace } from "../../traces/trace";

export interface JudgeScores {
  readonly name: string;
  readonly scores: ReadonlyMap<Trace, number>;
}

/** Refuses a file that is about other traces, which is worth knowing before a model has read these. */
export async function readJudgeScores(file: string, sets: readonly TraceSet[]): Promise<JudgeScores> {
  const rows = await readPredictionRows(file);
  const predictions = rows.flatMap(({ id = "", hash, score }) =>
    hash && score !== undefined ? [{ id: spellingOfId(id), hash: String(hash), score, positive: null }] : [],
  );
  const scores = new Map<Trace, number>();
  for (const { traces } of sets)
    for (const [at, prediction] of matchPredictions({ predictions }, traces.map(referToTrace)).entries())
      if (typeof prediction?.score === "number") scores.set(traces[at], prediction.score);
  if (scores.size === 0)
    throw new InputError(`${file} has no "score" with the "text_hash" of any of these traces. Judge them first.`);
  return { name: path.basename(file), scores };
}

/** Both are measured on the traces that the judge has scored, in the report's folds and on the same draws of its groups. */
export function withJudge(
  report: Report,
  sets: readonly TraceSet[],
  { name, scores }: JudgeScores,
  seed = DEFAULT_SEED,
): Report {
  const pairs = report.scores.flatMap((probe) => {
    const score = scores.get(sets[probe.set].traces[probe.index]);
    return score === undefined ? [] : [{ probe, judge: { ...probe, score, isUnfitted: true as const } }];
  });
  const [probe, judge] = [pairs.map(({ probe }) => probe), pairs.map(({ judge }) => judge)];
  const [estimate, paired] = [estimateAuroc(judge, seed), contrastAurocs(probe, judge, seed)];
  const isPartial = pairs.length < report.traces;
  const scope = isPartial
    ? ` on the ${pairs.length} of ${formatQuantity(report.traces, "trace")} that it has scored`
    : "";
  const relation = { beats: "beats", ties: "is not significantly different from", loses: "loses to" };
  const verdict =
    paired && estimate.auroc !== null
      ? `The probe ${relation[classifyContrast(paired.interval)]} the judge${scope} ${describeContrast(estimate.auroc, paired)}.`
      : `The probe cannot be compared with the judge${scope}: that needs ${FEWEST_GROUPS_FOR_INTERVAL} independent traces of each class.`;
  return {
    ...report,
    judge: { title: "judge", ...estimate, description: `The black-box baseline: ${name}${scope}.`, verdict },
  };
}
