/** Where two models differ most over the scored tokens of some traces. It holds no more for many traces than for one. */
import type { Row } from "../../readings/rows";
import { groupBy, indexOfLargest, mean, range } from "../../stats/summary";
import type { Trace } from "../../traces/trace";
import type { TraceAnalysis } from "../trace-analysis";
import type { TokenPrediction } from "./predictions";
import type { SecondModel } from "./second-model";

/** A passage is a run of this many scored tokens of one turn, or all of a shorter turn's. */
const PASSAGE_TOKENS = 16;

/** Some of a turn's text, in UTF-16 offsets. */
export interface Place {
  readonly id: string;
  readonly turn: number;
  readonly start: number;
  readonly end: number;
}

interface Means {
  readonly kl: number;
  /** Null where the two models' activations cannot be compared. */
  readonly distance: number | null;
}

export interface DifferingPassage extends Place, Means {
  readonly text: string;
  /** The token that differs most, and what each model found likeliest in its place. */
  readonly peak: { readonly text: string; readonly likeliest: string; readonly otherLikeliest: string };
}

export interface FeatureShift {
  readonly index: number;
  /** Its mean activation over all scored tokens, in the lens's model and in the second. */
  readonly mean: number;
  readonly otherMean: number;
  /** The token at which it changes most, in the direction of the mean. */
  readonly example: Place & { readonly text: string };
}

export interface Differences extends Means {
  readonly traces: number;
  readonly tokens: number;
  readonly passages: readonly DifferingPassage[];
  /** Empty without an SAE. */
  readonly features: readonly FeatureShift[];
}

interface Change {
  readonly size: number;
  readonly example: FeatureShift["example"];
}

interface FeatureTotals {
  own: number;
  other: number;
  rise?: Change;
  fall?: Change;
}

export class DifferenceTally {
  private readonly totals = { traces: 0, tokens: 0, kl: 0, distance: 0 as number | null };
  private readonly features = new Map<number, FeatureTotals>();
  private passages: DifferingPassage[] = [];

  constructor(
    private readonly by: keyof Means,
    private readonly count: number,
  ) {}

  /** A trace that fails adds nothing. */
  async add(trace: Trace, analysis: TraceAnalysis, second: SecondModel, signal?: AbortSignal): Promise<void> {
    const scored = range(analysis.rows.length).filter((position) => analysis.isScored(position));
    if (scored.length === 0) return;
    const otherFeatures: Firing[] = [];
    const onRow = (position: number, { featureIndices, featureValues }: Row) =>
      (otherFeatures[position] = { featureIndices, featureValues });
    const predictions = await second.predict(analysis.input, { signal, onRow });
    const compared = { trace, analysis, predictions };

    const { totals } = this;
    const { kl, distance } = computeMeans(predictions, scored);
    totals.traces++;
    totals.tokens += scored.length;
    totals.kl += kl * scored.length;
    totals.distance = distance === null ? null : (totals.distance ?? 0) + distance * scored.length;
    this.keepBest(this.pickRuns(compared, scored).map((run) => this.buildPassage(compared, run)));
    if (second.isSameShape)
      for (const position of scored)
        this.addFeatures(analysis.rows[position], otherFeatures[position], locate(compared, [position]));
  }

  summarise(): Differences {
    const { traces, tokens, kl, distance } = this.totals;
    const features = [...this.features]
      .flatMap(([index, { own, other, rise, fall }]) => {
        const change = other > own ? rise : fall;
        return change ? { index, mean: own / tokens, otherMean: other / tokens, example: change.example } : [];
      })
      .sort((a, b) => Math.abs(b.otherMean - b.mean) - Math.abs(a.otherMean - a.mean))
      .slice(0, this.count);
    const { passages } = this;
    return { traces, tokens, kl: kl / tokens, distance: distance && distance / tokens, passages, features };
  }

  /** The runs with the highest means that do not overlap. */
  private pickRuns({ analysis, predictions }: Compared, scored: readonly number[]): number[][] {
    const turns = groupBy(scored, (position) => analysis.input.tokens[position].place?.turn);
    const candidates = [...turns.values()]
      .flatMap((positions) =>
        range(Math.max(1, positions.length - PASSAGE_TOKENS + 1)).map((at) => positions.slice(at, at + PASSAGE_TOKENS)),
      )
      .map((run) => ({ run, value: computeMeans(predictions, run)[this.by] ?? 0 }))
      .sort((a, b) => b.value - a.value);
    const picked: number[][] = [];
    const taken = new Set<number>();
    for (const { run } of candidates) {
      if (run.some((position) => taken.has(position))) continue;
      if (picked.push(run) === this.count) break;
      for (const position of run) taken.add(position);
    }
    return picked;
  }

  private buildPassage(compared: Compared, run: readonly number[]): DifferingPassage {
    const { analysis, predictions } = compared;
    const at = run[indexOfLargest(run.map((position) => predictions[position][this.by] ?? 0))];
    const [likeliest, otherLikeliest] = [predictions[at], predictions[at].other].map(
      (prediction) => prediction?.predicted[0].text ?? "",
    );
    const peak = { text: analysis.getText(at), likeliest, otherLikeliest };
    return { ...locate(compared, run), ...computeMeans(predictions, run), peak };
  }

  /** A text that many traces share is listed once. */
  private keepBest(fresh: readonly DifferingPassage[]): void {
    const ranked = [...this.passages, ...fresh].sort((a, b) => (b[this.by] ?? 0) - (a[this.by] ?? 0));
    this.passages = [...groupBy(ranked, ({ text }) => text).values()].slice(0, this.count).map(([best]) => best);
  }

  private addFeatures(own: Firing, other: Firing, example: Change["example"]): void {
    const [before, after] = [own, other].map(
      ({ featureIndices, featureValues }) =>
        new Map(Array.from(featureIndices, (index, at) => [index, featureValues[at]])),
    );
    for (const index of new Set([...before.keys(), ...after.keys()])) {
      const totals = this.features.get(index) ?? { own: 0, other: 0 };
      this.features.set(index, totals);
      const [from, to] = [before.get(index) ?? 0, after.get(index) ?? 0];
      totals.own += from;
      totals.other += to;
      const [way, size] = [to > from ? "rise" : "fall", Math.abs(to - from)] as const;
      if (size > (totals[way]?.size ?? 0)) totals[way] = { size, example };
    }
  }
}

type Firing = Pick<Row, "featureIndices" | "featureValues">;

interface Compared {
  readonly trace: Trace;
  readonly analysis: TraceAnalysis;
  readonly predictions: readonly TokenPrediction[];
}

/** Position 0, which has no KL, is never scored. */
function computeMeans(predictions: readonly TokenPrediction[], positions: readonly number[]): Means {
  const listValues = (measure: keyof Means) => positions.flatMap((position) => predictions[position][measure] ?? []);
  const distances = listValues("distance");
  return { kl: mean(listValues("kl")), distance: distances.length > 0 ? mean(distances) : null };
}

/** @param run Scored tokens of one turn. */
function locate({ trace, analysis }: Compared, run: readonly number[]): Place & { readonly text: string } {
  const places = run.flatMap((position) => analysis.input.tokens[position].place ?? []);
  const [{ turn, span }, last] = [places[0], places[places.length - 1]];
  const [start, end] = [span.start, last.span.end];
  // A slice would keep the whole turn alive.
  return { id: trace.id, turn, start, end, text: structuredClone(trace.turns[turn].text.slice(start, end)) };
}
