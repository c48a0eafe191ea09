import { poolRows } from "../../probes/pooling";
import { buildLensKeys } from "../../probes/probe";
import { PROBE_HEADER, type ProbeContent } from "../../probes/probe-file";
import { trainingSketches } from "../../probes/trained-on";
import type { Row } from "../../readings/rows";
import type { Token } from "../../readings/tokens";
import { differenceOfMeans } from "../../stats/linear";
import { denseRow } from "../../stats/matrix";
import { hasBothClasses } from "../../stats/roc";
import { InputError, LockedError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import { firstWords, ROLES, SCORED_ROLES, type Turn } from "../../traces/trace";
import type { Analyser } from "../analyser";
import { runJob } from "../jobs/run-job";
import type { TraceAnalysis } from "../trace-analysis";
import { scoredReading } from "./read-dataset";

export interface QuickExample {
  readonly turns: readonly Turn[];
  readonly positive: boolean;
  /** The selected parts, in UTF-16 offsets into a turn's text. By default, all that is scored. */
  readonly spans?: readonly { readonly turn: number; readonly start: number; readonly end: number }[];
}

export interface QuickOptions {
  readonly name: string;
  readonly workspaceFolder?: string;
}

/**
 * The difference of means between a few positive and negative examples. Nothing is held out, so it is marked as
 * untested.
 */
export async function quickProbe(
  analyser: Analyser,
  examples: readonly QuickExample[],
  { name, workspaceFolder }: QuickOptions,
  task: TaskContext = {},
): Promise<ProbeContent> {
  if (!hasBothClasses(examples))
    throw new InputError("A quick probe needs an example for and an example against. Mark one of each.");
  const texts = examples.map(({ turns }) => turns);
  const locks = await runJob("locksOn", { texts, folders: workspaceFolder ? [workspaceFolder] : [] }, task);
  locks.forEach((lock, at) => {
    if (!lock) return;
    throw new LockedError(
      `The example from "${firstWords(texts[at], 40)}" is in the locked set ${lock}, which is for evaluation only. Take examples from other traces.`,
    );
  });

  const { lens } = analyser;
  const rule = { input: "residual", pooling: "mean", width: lens.hook.width } as const;
  const traces = examples.map((example, at) => ({ ...example, id: String(at), label: null }));
  const inputs = [];
  for await (const outcome of analyser.analyseAll(traces, task, () => [])) {
    if ("error" in outcome) throw outcome.error;
    inputs.push({
      input: denseRow(poolRows(buildRows(outcome.trace, outcome.analysis), rule)),
      positive: outcome.trace.positive,
    });
  }
  const { weights, bias } = differenceOfMeans(inputs);
  if (weights.every((weight) => weight === 0))
    throw new InputError("The examples for and against are the same, so there is no direction. Mark ones that differ.");

  const selectedRoles = examples.flatMap(({ turns, spans = [] }) => spans.map(({ turn }) => turns.at(turn)?.role));
  const roles = ROLES.filter((role) => SCORED_ROLES.includes(role) || selectedRoles.includes(role));
  const positives = examples.filter(({ positive }) => positive).length;
  return {
    ...PROBE_HEADER,
    name,
    description: `More like the ${positives} marked for than the ${examples.length - positives} marked against.`,
    untested: true,
    ...buildLensKeys(lens, rule.input),
    input: rule.input,
    pooling: rule.pooling,
    roles: roles.length > SCORED_ROLES.length ? roles : undefined,
    threshold: 0,
    bias,
    weights: [...weights],
    training: { method: "difference", sketches: trainingSketches(texts) },
  };
}

/** A selection is read in its trace, so its tokens have their context. */
function buildRows({ turns, spans }: QuickExample, analysis: TraceAnalysis): readonly Row[] {
  const isSelected = ({ place }: Token) =>
    spans?.some(({ turn, start, end }) => place?.turn === turn && place.span.start < end && place.span.end > start);
  const rows = spans?.length
    ? analysis.rows.filter(
        (_, position) => analysis.isOrdinary(position) && isSelected(analysis.input.tokens[position]),
      )
    : scoredReading(analysis, {})?.rows;
  if (rows?.length) return rows;
  throw new InputError(
    `The example from "${firstWords(turns, 40)}" has no token that can be scored; a trace's first token never is. Select more text.`,
  );
}
