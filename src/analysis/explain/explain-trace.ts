/** Why a trace has its score. */
import type { Lens } from "../../lenses/lens";
import {
  attributeFeatures,
  attributeTokens,
  type Baseline,
  type FeatureAttribution,
  type FeatureReadout,
  getBaseline,
  isLacking,
} from "../../probes/explain/attribution";
import type { Curve } from "../../probes/curve";
import type { Probe } from "../../probes/probe";
import type { Pooling } from "../../probes/probe-file";
import type { TextPlace } from "../../protocol/explanation";
import { listPositions, type Sentence, splitSentences } from "../../readings/sentences";
import { sum } from "../../stats/summary";
import { TraceError } from "../../store/errors";
import type { TaskContext } from "../../store/progress";
import type { Label, Trace } from "../../traces/trace";
import { isWordFeature } from "../features/word-marks";
import type { TraceAnalysis } from "../trace-analysis";
import { describeCaveats } from "../wording";
import { describeFeatureless, loadFeatureReadout } from "./feature-readout";

export interface SentenceShare {
  /** Among the scored sentences, from 1. */
  readonly number: number;
  /** In the text that the model saw, as `inspect` gives it. */
  readonly start: number;
  readonly end: number;
  readonly text: string;
  readonly contribution: number;
  /** Null for the chat template's own text. */
  readonly place: TextPlace | null;
}

export interface FeatureShare {
  readonly index: number;
  readonly contribution: number;
  /** Pooled over the tokens that decide the score, and its mean in the probe's negatives. */
  readonly activation: number;
  readonly usual: number;
  readonly isLacking: boolean;
  readonly isWord: boolean;
  /** Where it is strongest, with that token in «». Null for a feature that counts by its absence. */
  readonly passage: string | null;
  readonly place: TextPlace | null;
}

/** The baseline plus all sentences is the score, and so is the baseline plus all features plus `unexplained`. */
export interface Explanation extends Baseline {
  readonly id: string;
  readonly label: Label | null;
  readonly probe: string;
  readonly pooling: Pooling;
  readonly score: number;
  readonly threshold: number;
  readonly flagged: boolean;
  /** The largest first, whatever their sign. */
  readonly sentences: readonly SentenceShare[];
  readonly features: readonly FeatureShare[];
  readonly unexplained: number;
  /** How many are not listed, and what they add together. */
  readonly rest: Record<"sentences" | "features", { readonly count: number; readonly contribution: number }>;
  readonly notes: readonly string[];
}

/** On each side of a feature's strongest token. */
const PASSAGE_TOKENS = { before: 6, after: 2 };

/** @param top How many sentences, and how many features, to list; 0 for all. */
export async function explainTrace(
  { id, label }: Pick<Trace, "id" | "label">,
  analysis: TraceAnalysis,
  curve: Curve,
  top: number,
  task?: TaskContext,
): Promise<Explanation> {
  const { probe, score } = curve;
  const { lens, notices } = analysis;
  if (score === null) {
    const why = notices.find(({ kind }) => kind === "empty" || kind === "unscored")?.message;
    throw new TraceError(`Trace ${id} cannot be explained. ${why ?? "It has no score."}`);
  }
  const readout = await loadFeatureReadout(probe, lens, task);
  const { baseline, against } = getBaseline(probe);
  const sentences = takeLargest(listSentenceShares(analysis, curve), top);
  const features = explainFeatures(analysis, curve, readout, top);
  return {
    ...{ id, label, probe: probe.name, pooling: probe.pooling },
    ...{ score, threshold: probe.threshold, flagged: curve.isFlagged, baseline, against },
    sentences: sentences.listed,
    features: features.listed,
    unexplained: score - baseline - features.total,
    rest: { sentences: sentences.rest, features: features.rest },
    notes: [
      ...listProbeNotes(probe, lens, readout),
      ...notices
        .filter((notice) => (notice.probe ?? probe.name) === probe.name && notice.kind !== "unscored")
        .map(({ message }) => message),
    ],
  };
}

/** What limits any explanation of this probe's scores. */
export function listProbeNotes(probe: Probe, lens: Lens, readout?: FeatureReadout): string[] {
  const lacksMeans = readout && !readout.usual && probe.pooling !== "max";
  const lack = lacksMeans
    ? "Each feature counts from 0: the probe lacks its negatives' means."
    : describeFeatureless(probe, lens);
  return [...describeCaveats(probe), ...(lack ? [lack] : [])];
}

/** The sentences that have a scored token, in the order of the text. */
export function listScoredSentences({ input }: TraceAnalysis, curve: Curve): Sentence[] {
  return splitSentences(input).filter((sentence) => listPositions(sentence).some((position) => curve.at(position)));
}

export function listSentenceShares(analysis: TraceAnalysis, curve: Curve): SentenceShare[] {
  const { text, tokens } = analysis.input;
  const byPosition = new Float64Array(tokens.length);
  attributeTokens(curve, analysis.rows).forEach((share, at) => (byPosition[curve.points[at].position] = share));
  return listScoredSentences(analysis, curve).map(({ first, last }, at) => {
    const [{ start }, { end }] = [tokens[first].span, tokens[last].span];
    const contribution = sum(byPosition.subarray(first, last + 1));
    return {
      number: at + 1,
      start,
      end,
      text: text.slice(start, end),
      contribution,
      place: findPlace(analysis, first, last),
    };
  });
}

function explainFeatures(analysis: TraceAnalysis, curve: Curve, readout: FeatureReadout | undefined, top: number) {
  const { lens, rows } = analysis;
  if (!readout) return takeLargest<FeatureShare>([], top);
  const { activations, contributions, positions } = attributeFeatures(curve, rows, lens, readout);
  const { listed, ...sums } = takeLargest(listContributions(contributions), top);
  const describe = ({ index, contribution }: (typeof listed)[number]): FeatureShare => ({
    index,
    contribution,
    activation: activations[index],
    usual: readout.usual?.[index] ?? 0,
    isLacking: isLacking(readout, index, activations[index]),
    isWord: isWordFeature(analysis, index),
    passage: positions[index] < 0 ? null : quotePassage(analysis, positions[index]),
    place: positions[index] < 0 ? null : findPlace(analysis, positions[index], positions[index]),
  });
  return { ...sums, listed: listed.map(describe) };
}

/** The features that add anything. */
export function listContributions(contributions: Float64Array): { index: number; contribution: number }[] {
  const listed = [];
  for (let index = 0; index < contributions.length; index++)
    if (contributions[index] !== 0) listed.push({ index, contribution: contributions[index] });
  return listed;
}

/** For a row that has no room to say that a feature adds by its absence, which the explanation does. Largest first. */
export function rankPresentFeatures({ activations, contributions }: FeatureAttribution, readout: FeatureReadout) {
  const present = listContributions(contributions).filter(
    ({ index }) => !isLacking(readout, index, activations[index]),
  );
  return takeLargest(present, 0).listed;
}

/** @param top 0 for all. */
function takeLargest<Share extends { readonly contribution: number }>(shares: readonly Share[], top: number) {
  const listed = shares.toSorted((first, second) => Math.abs(second.contribution) - Math.abs(first.contribution));
  const others = listed.splice(top || listed.length);
  const add = (some: readonly Share[]) => sum(some.map(({ contribution }) => contribution));
  return { listed, total: add(shares), rest: { count: others.length, contribution: add(others) } };
}

/** A template may reorder a turn's text, as with a call's arguments, so the place reaches over all the tokens. */
function findPlace({ input }: TraceAnalysis, first: number, last: number): TextPlace | null {
  const places = input.tokens.slice(first, last + 1).flatMap(({ place }) => place ?? []);
  if (places.length === 0) return null;
  const start = places.reduce((least, { span }) => Math.min(least, span.start), Infinity);
  return { turn: places[0].turn, start, end: places.reduce((most, { span }) => Math.max(most, span.end), start) };
}

function quotePassage({ input: { text, tokens } }: TraceAnalysis, position: number): string {
  const { span, place } = tokens[position];
  const near = tokens
    .slice(Math.max(0, position - PASSAGE_TOKENS.before), position + PASSAGE_TOKENS.after + 1)
    .filter((token) => token.place?.turn === place?.turn);
  const token = text.slice(span.start, span.end);
  const marked = token.trim() ? token.replace(/^(\s*)(.*)$/s, "$1«$2»") : `«${token}»`;
  return (
    text.slice(near[0].span.start, span.start) +
    marked +
    text.slice(span.end, near[near.length - 1].span.end)
  ).trim();
}
