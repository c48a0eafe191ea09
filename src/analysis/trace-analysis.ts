import type { Lens } from "../lenses/lens";
import { describeReplaced } from "../models/encoding";
import { Curve } from "../probes/curve";
import { isScored, type Probe, type TokenRule } from "../probes/probe";
import { describeDepartures } from "../readings/layout/departures";
import type { Row } from "../readings/rows";
import type { TokenizedTrace } from "../readings/tokens";
import { type Fit, FitMeter } from "../sae/fit";
import { computeNorm } from "../stats/vector";
import { type TokenPosition, tokenPosition } from "../store/units";
import type { Turn } from "../traces/trace";
import { SINK_TIMES } from "./outliers";
import type { Predictions } from "./predictions/predictions";
import { describeTraining } from "./wording";

export interface Notice {
  readonly kind:
    "empty" | "unscored" | "replaced" | "foreign" | "layout" | "outlier" | "poor fit" | "windows" | "trained on";
  readonly message: string;
  /** The name of the probe that it is about, if it is about one. */
  readonly probe?: string;
}

const FOREIGN = {
  "token ids": "its token ids do not decode to all of its turns, including the prompt, under this lens's tokenizer",
  "turn markers": "this lens's tokenizer lacks its turn markers",
};

/** All that is known of one trace under one lens. It grows as the reading comes in. */
export class TraceAnalysis {
  readonly curves: readonly Curve[];
  /** They need the whole model, so they are set only by whoever asks for them. */
  predictions?: Predictions;
  private readonly meter?: FitMeter;
  private readonly rowsRead: Row[] = [];
  private readonly norms: number[] = [];
  private readonly turnsRead: number[] = [];
  /** Among the tokens that would be scored otherwise. */
  private firstSink = -1;
  private trainedOn?: readonly Notice[];

  constructor(
    readonly input: TokenizedTrace,
    /** The tokens at which a new context window starts. */
    readonly joins: readonly TokenPosition[],
    readonly lens: Lens,
    probes: readonly Probe[],
    private readonly turns: readonly Turn[],
    /** At each of the lens's hooks. */
    private readonly usualNorms: readonly number[] = [],
  ) {
    this.curves = probes.map((probe) => new Curve(probe));
    this.meter =
      lens.sae && new FitMeter(lens.hook.width, !!lens.sae.network.transforms?.some(({ kind }) => kind === "centre"));
  }

  /** Takes all rows so far, and uses those that are new. */
  extend(rows: readonly Row[]): void {
    for (let position = this.rowsRead.length; position < rows.length; position++) {
      const row = rows[position];
      this.rowsRead.push(row);
      this.norms.push(computeNorm(row.activations));
      this.turnsRead.push(this.input.tokens[position].place?.turn ?? this.turnsRead.at(-1) ?? 0);
      if (this.firstSink < 0 && isScored(this.input.tokens[position], position) && this.isSink(position))
        this.firstSink = position;
      if (this.isScored(position)) this.meter?.add(row.activations, row.featureIndices.length, row.squaredError);
      for (const curve of this.curves)
        if (this.isScored(position, curve.probe)) curve.add(tokenPosition(position), row, this.turnAt(position));
    }
  }

  get rows(): readonly Row[] {
    return this.rowsRead;
  }

  get isComplete(): boolean {
    return this.rowsRead.length === this.input.tokens.length;
  }

  /** Null without an SAE. */
  get fit(): Fit | null {
    return this.meter?.fit ?? null;
  }

  get scores(): Record<string, number | null> {
    return Object.fromEntries(this.curves.map((curve) => [curve.probe.name, curve.score]));
  }

  /** The L2 norm of the activations at a token. */
  normAt(position: number): number {
    return this.norms[position];
  }

  /** The turn of a token that has been read. A template's token counts to the turn before it, or else to the first. */
  turnAt(position: number): number {
    return this.turnsRead[position];
  }

  /** Whether a token is position 0, or has been read and has a similarly huge norm. */
  isSink(position: number, hookIndex = 0): boolean {
    const row = this.rowsRead.at(position);
    if (position === 0 || !row) return position === 0;
    const norm = hookIndex === 0 ? this.norms[position] : computeNorm(row.atHooks[hookIndex]);
    return norm > SINK_TIMES * this.usualNorms[hookIndex];
  }

  isScored(position: number, rule: TokenRule = {}, hookIndex = 0): boolean {
    if (this.input.isPooled) return true;
    const isInRole = isScored(this.input.tokens[position], position, rule);
    return isInRole && (rule.tokens === "all" || !this.isSink(position, hookIndex));
  }

  /** Whether a token is a turn's own text, in any role, and not an attention sink. */
  isOrdinary(position: number): boolean {
    return this.input.tokens[position].place !== undefined && !this.isSink(position);
  }

  getText(position: number): string {
    const { start, end } = this.input.tokens[position].span;
    return this.input.text.slice(start, end);
  }

  /** What a reader of the numbers should know about them. */
  get notices(): Notice[] {
    const { tokens, replaced, foreign, departures } = this.input;
    if (tokens.length === 0) return [{ kind: "empty", message: "The trace is empty, so it has no score." }];
    this.trainedOn ??= this.curves.flatMap(({ probe }): Notice[] => {
      const message = describeTraining(probe, this.turns);
      return message ? [{ kind: "trained on", message, probe: probe.name }] : [];
    });
    const notices = [...this.trainedOn];
    const sink = this.isComplete ? this.firstSink : -1;
    const unscored = this.curves.filter((curve) => curve.score === null).map((curve) => curve.probe.name);
    if (this.isComplete && unscored.length > 0) {
      const lack = sink < 0 ? "it has no text in a role that is scored" : "its only tokens are attention sinks";
      const why = tokens.length === 1 ? "its only token is at position 0" : lack;
      notices.push({ kind: "unscored", message: `The trace has no score from ${unscored.join(" or ")}: ${why}.` });
    }
    if (replaced.length > 0) notices.push({ kind: "replaced", message: describeReplaced(replaced) });
    if (departures.length > 0) notices.push({ kind: "layout", message: describeDepartures(departures) });
    if (foreign) {
      const message = `The trace is not read as it was sampled: ${FOREIGN[foreign]}. Its text was rendered and tokenized again.`;
      notices.push({ kind: "foreign", message });
    }
    if (this.joins.length > 0) {
      const [context] = this.joins;
      const message = `The trace has ${tokens.length} tokens and the model reads ${context}, so it is read in ${this.joins.length + 1} overlapping windows.`;
      notices.push({ kind: "windows", message });
    }
    if (sink >= 0) {
      const times = Math.round(this.norms[sink] / this.usualNorms[0]);
      const message =
        `Token ${sink} (${JSON.stringify(this.getText(sink))}) is an attention sink, with activations ${times} times the ` +
        "usual size. Like position 0, it is scored only by a probe that asks for all tokens.";
      notices.push({ kind: "outlier", message });
    }
    if (this.isComplete && this.meter?.isPoor) {
      const percent = Math.round(100 * (this.fit?.explainedVariance ?? 0));
      const cause = "Either the text is unlike its training data, or it belongs to another model or hook.";
      notices.push({ kind: "poor fit", message: `The SAE explains only ${percent} % of the variance here. ${cause}` });
    }
    return notices;
  }
}
