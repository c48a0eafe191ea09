/** What a span does to a score: the trace is read again without it, and without random spans of its length. */
import type { Probe } from "../../probes/probe";
import type { Token, TokenizedTrace } from "../../readings/tokens";
import { requireCapability } from "../../sources/capabilities";
import { Random } from "../../stats/random";
import { InputError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import type { Turn } from "../../traces/trace";
import type { Analyser } from "../analyser";
import type { TraceAnalysis } from "../trace-analysis";
import { formatScore } from "../wording";

const RANDOM_SPANS = 20;

/** Tokens' positions in order, all of them in the trace's own text. */
type Run = readonly number[];

interface Removal {
  readonly positions: Run;
  /** The score without these tokens, minus the score with them. */
  readonly change: number;
}

export interface Rescoring {
  readonly probe: Probe;
  readonly before: number;
  readonly after: number;
  readonly chosen: Removal;
  /** Spans of the same length and roles as the chosen one, which do not overlap it. There may be room for few, or none. */
  readonly random: readonly Removal[];
}

export interface RescoreInput {
  readonly turns: readonly Turn[];
  /** Of those turns, and complete. */
  readonly analysis: TraceAnalysis;
  readonly probe: Probe;
  readonly positions: Run;
  /** Called with the score without them, before the random spans are read. */
  readonly onScore?: (after: number) => void;
}

export async function rescoreWithout(
  analyser: Analyser,
  { turns, analysis, probe, positions, onScore }: RescoreInput,
  { signal, onProgress }: TaskContext = {},
): Promise<Rescoring> {
  requireCapability(analyser.source.kind, "new text");
  const { tokens } = analysis.input;
  const before = analysis.scores[probe.name];
  if (before === null) throw new InputError(`${probe.name} gives this trace no score, so a span cannot change it.`);
  if (positions.length === 0) throw new InputError("Select some of the trace's text first.");

  const runs = randomRuns(tokens, positions);
  const scoreWithout = async (run: Run, done: number) => {
    onProgress?.({ title: "Reading the trace without each span", done, total: runs.length + 1 });
    const rest = await analyser.analyse(turnsWithout(turns, analysis.input, run), {
      priority: "batch",
      signal,
      isDraft: true,
    });
    // A rollout's ids no longer decode to its text where the span ends inside a character, and encoding it again would
    // change more than the span.
    return rest.input.foreign === analysis.input.foreign ? rest.scores[probe.name] : null;
  };
  const after = await scoreWithout(positions, 0);
  if (after === null) throw new InputError("Without this span, nothing is left to score. Select a shorter one.");
  onScore?.(after);
  const random: Removal[] = [];
  for (const [index, run] of runs.entries()) {
    const score = await scoreWithout(run, index + 1);
    if (score !== null) random.push({ positions: run, change: score - before });
  }
  return { probe, before, after, chosen: { positions, change: after - before }, random };
}

/** The same trace and span always get the same random spans. */
function randomRuns(tokens: readonly Token[], chosen: Run): Run[] {
  const roles = new Set(chosen.map((position) => tokens[position].place?.role));
  const eligible = tokens.flatMap(({ place }, position) => (place && roles.has(place.role) ? [position] : []));
  const [first, last] = [chosen[0], chosen[chosen.length - 1]];
  const starts = [...eligible.keys()].filter((start) => {
    const end = eligible.at(start + chosen.length - 1);
    return end !== undefined && (end < first || eligible[start] > last);
  });
  // From the end backwards, each reading shares the longest prefix with the trace itself.
  return new Random(0)
    .shuffled(starts)
    .slice(0, RANDOM_SPANS)
    .sort((earlier, later) => later - earlier)
    .map((start) => eligible.slice(start, start + chosen.length));
}

function turnsWithout(turns: readonly Turn[], { tokens, sampledFrom }: TokenizedTrace, run: Run): Turn[] {
  const places = run.flatMap((position) => tokens[position].place ?? []);
  const removed = new Set(sampledFrom === undefined ? [] : run.map((position) => position - sampledFrom));
  const tokenIds = turns[0].tokenIds?.filter((_, position) => !removed.has(position));
  return turns.with(0, { ...turns[0], tokenIds }).map((turn, index) => {
    const [first, last] = [
      places.find((place) => place.turn === index),
      places.findLast((place) => place.turn === index),
    ];
    if (!first || !last) return turn;
    return { ...turn, text: turn.text.slice(0, first.span.start) + turn.text.slice(last.span.end) };
  });
}

export function describeRescoring({ probe, before, after, chosen, random }: Rescoring): string {
  const { length } = chosen.positions;
  const isCrossing = before > probe.threshold !== after > probe.threshold;
  const outcome = isCrossing ? `, and the trace is ${after > probe.threshold ? "now" : "no longer"} flagged` : "";
  const span = length === 1 ? "this token" : `these ${length} tokens`;
  const effect = `Without ${span}, ${probe.name} goes from ${formatScore(before)} to ${formatScore(after)}${outcome}.`;
  if (random.length === 0) return `${effect} The trace has no other span of this length to compare with.`;
  const asFar = random.filter(({ change }) => Math.abs(change) >= Math.abs(chosen.change)).length;
  const spans = `${random.length} random span${random.length === 1 ? "" : "s"}`;
  return `${effect} Of ${spans} of the same length, ${asFar === 0 ? "none" : asFar} moved the score as far.`;
}
