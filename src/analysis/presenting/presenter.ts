import { type ColourScales, intensity } from "../colour-scales";
import { hasFeatures } from "../features/trace-peaks";
import { summariseFeature } from "../features/summary";
import type { Notice, TraceAnalysis } from "../trace-analysis";
import { describeFit, describeReader, describeVerdict, describeVerdictBriefly, formatScore } from "../wording";
import type { Curve } from "../../probes/curve";
import {
  type CurveSummary,
  type Legend,
  LEVELS,
  type ModelTint,
  type Range,
  type ReadingPart,
  type ReadingSummary,
  type ShownToken,
  type View,
} from "../../protocol/reading";
import { withSource } from "../../protocol/wording";
import { getFeatureActivation } from "../../readings/rows";
import { InputError } from "../../store/errors";
import { buildTintLegend, computeTintStrength, tintInView } from "./predictions";
import { describeStanding, describeMeasure, summariseProbe } from "./probe-summary";
import { averageSentences, SENTENCE_SCALE } from "./sentence-means";

/** The curve of the probe that the user chose, or else the first. */
export function curveInView({ curves }: TraceAnalysis, view: View): Curve | undefined {
  return curves.find(({ probe }) => probe.name === view.probe) ?? curves.at(0);
}

/** For a request that makes no sense without a probe. */
export function requireCurve(analysis: TraceAnalysis, view: View): Curve {
  const curve = curveInView(analysis, view);
  if (!curve) throw new InputError("This lens has no probe. Train one, or add a probe file.");
  return curve;
}

/** Turns an analysis into what is drawn under one view. */
export class Presenter {
  readonly curve?: Curve;
  readonly chartedFeatures: readonly number[];
  private readonly feature?: number;
  private readonly tint?: ModelTint;
  private readonly bySentence: boolean;

  /** What the view names and the lens lacks, as after a change of lens, is passed over. */
  constructor(
    private readonly analysis: TraceAnalysis,
    private readonly ranges: readonly (Range | undefined)[],
    private readonly scales: ColourScales,
    view: View,
  ) {
    const exists = (index?: number) => index !== undefined && index < (analysis.lens.sae?.network.features ?? 0);
    this.curve = curveInView(analysis, view);
    this.chartedFeatures = view.chartedFeatures.filter(exists);
    this.feature = exists(view.feature) ? view.feature : undefined;
    this.tint = tintInView(analysis, view);
    this.bySentence = !!view.bySentence;
  }

  /** A sentence's tint changes as it grows, so the part may start earlier than was asked. */
  partFrom(asked: number): ReadingPart {
    const { curve } = this;
    const sentences = curve && this.bySentence ? averageSentences(this.analysis, curve, asked) : undefined;
    const from = sentences?.start ?? asked;
    const bands = new Map<number, ShownToken["band"]>(
      curve?.points.slice(0, curve.probe.band?.low.length ?? 0).map(({ position }, at) => [position, curve.bandAt(at)]),
    );
    const tokens = Array.from({ length: this.analysis.rows.length - from }, (_, index) => ({
      ...this.token(from + index, sentences?.means.get(from + index)),
      band: bands.get(from + index),
    }));
    return { from, tokens, summary: this.summary() };
  }

  private token(position: number, sentenceMean?: number): ShownToken {
    const row = this.analysis.rows[position];
    const range = this.ranges[position];
    const point = this.curve?.at(position);
    const isFeatured = hasFeatures(this.analysis, position);
    let strength: number | undefined;
    if (this.tint) {
      strength = computeTintStrength(this.analysis, position, this.tint);
    } else if (this.feature !== undefined) {
      if (isFeatured)
        strength = intensity(getFeatureActivation(row, this.feature), this.scales.ofFeature(this.feature));
    } else if (this.curve && point) {
      strength = intensity((sentenceMean ?? point.contribution) - this.curve.neutral, this.getScale(this.curve));
    }
    return {
      text: this.analysis.getText(position),
      range,
      // Rounding away from zero keeps a feature that fires faintly from looking silent.
      level: strength && (this.feature === undefined ? Math.round : Math.ceil)(strength * LEVELS),
      contribution: point?.contribution,
      curve: point?.value,
      features:
        isFeatured && this.chartedFeatures.length > 0
          ? this.chartedFeatures.map((index) => getFeatureActivation(row, index))
          : undefined,
    };
  }

  private getScale({ probe }: Curve): number {
    return this.scales.ofProbe(probe.name) * (this.bySentence ? SENTENCE_SCALE : 1);
  }

  private summary(): ReadingSummary {
    const { input, isComplete, joins, lens, fit, notices } = this.analysis;
    const turns: { role: string; start: number }[] = [];
    let turn = -1;
    input.tokens.forEach(({ place }, position) => {
      if (place && place.turn > turn) turns.push({ role: place.role, start: position });
      turn = place?.turn ?? turn;
    });
    const variance = isComplete ? (fit?.explainedVariance ?? null) : null;
    const saeContext = lens.sae?.context ?? Infinity;
    return {
      totalTokens: input.tokens.length,
      isComplete,
      legend: this.legend(),
      curve: this.curve && this.curveSummary(this.curve),
      features: this.chartedFeatures.map((index) => summariseFeature(lens, index)),
      turns,
      joins,
      saeContextEnd: saeContext < input.tokens.length ? saeContext : undefined,
      fit:
        fit && variance !== null
          ? {
              short: `fit ${Math.round(100 * variance)} %`,
              long: describeFit(fit),
              isPoor: notices.some(({ kind }) => kind === "poor fit"),
            }
          : undefined,
      notices: notices.filter((notice) => this.concernsView(notice)).map(({ message }) => message),
      readerNote: describeReader(lens),
    };
  }

  /** What is noticed of another probe would be read as a note on the one in view. */
  private concernsView({ kind, probe }: Notice): boolean {
    if (kind === "unscored") return this.curve?.score === null;
    return probe === undefined || probe === this.curve?.probe.name;
  }

  private curveSummary(curve: Curve): CurveSummary {
    const { probe, neutral } = curve;
    const known = {
      ...summariseProbe(probe),
      title: probe.untested ? `${probe.name} (untested)` : probe.name,
      auroc: describeStanding(probe, this.analysis),
      threshold: probe.threshold,
      measure: describeMeasure(probe),
      neutral,
    };
    if (!this.analysis.isComplete) return known;
    return {
      ...known,
      score: curve.score === null ? undefined : formatScore(curve.score),
      verdict: describeVerdict(curve),
      briefVerdict: describeVerdictBriefly(curve),
      firstCrossing: curve.firstCrossing,
      strongestWindow: curve.strongestWindow,
    };
  }

  private legend(): Legend | undefined {
    if (this.tint) return buildTintLegend(this.analysis, this.tint);
    if (this.feature !== undefined) {
      const index = this.feature;
      const description = withSource(summariseFeature(this.analysis.lens, index));
      const high = this.scales.ofFeature(index).toPrecision(3);
      return { kind: "feature", title: `#${index} ${description}`.trim(), measure: "activation", low: "0", high };
    }
    if (!this.curve) return undefined;
    const { probe, neutral } = this.curve;
    const scale = this.getScale(this.curve);
    return {
      kind: "probe",
      title: probe.name,
      measure: this.bySentence ? `${describeMeasure(probe)}, by sentence` : describeMeasure(probe),
      low: formatScore(neutral - scale),
      high: formatScore(neutral + scale),
    };
  }
}
