/** Why a token scores: what it adds to a probe, as a sum over the SAE's features. */
import type { Lens } from "../../lenses/lens";
import { getFeatureActivation, type Row, withFeatures } from "../../readings/rows";
import type { SaeNetwork } from "../../sae/sae";
import { dot } from "../../stats/vector";
import type { Curve } from "../curve";
import { POOLS, adaptRow, tokenScore } from "../pooling";
import type { Probe } from "../probe";
import { readRows } from "./decoder-rows";
import { canDecode, computeUndoing, decodeUnit } from "./decoding";

export interface Term {
  readonly feature: number;
  readonly value: number;
}

/** Terms, error and baseline add up to the token's contribution. */
export interface Split {
  /** The largest first, whatever their sign. */
  readonly terms: readonly Term[];
  /** The probe's dot product with the SAE's reconstruction error. A probe on features has none. */
  readonly error?: number;
  /** The probe's bias, plus its dot product with the decoder's bias and with any mean that the SAE subtracts. */
  readonly baseline: number;
}

/** Undefined where the token is not scored, or where its contribution is no sum over features. */
export async function splitContribution(
  curve: Curve,
  lens: Lens,
  rows: readonly Row[],
  position: number,
): Promise<Split | undefined> {
  const { probe } = curve;
  const { sae } = lens;
  if (!sae || !curve.at(position)) return undefined;
  if (probe.input === "features") {
    if (probe.pooling !== "max") return splitFeatureScore(probe, rows[position]);
    const scored = curve.points.flatMap((point) => (point.position <= position ? [rows[point.position]] : []));
    return splitStep(probe, scored);
  }
  if (probe.pooling === "max" || !canDecode(lens)) return undefined;
  return splitResidualScore(probe, sae.network, rows[position]);
}

function splitFeatureScore(probe: Probe, row: Row): Split {
  const getValue = (feature: number) => tokenScore(probe, adaptRow(probe, onlyFeature(row, feature))) - probe.bias;
  return { terms: buildTerms([...row.featureIndices], getValue), baseline: probe.bias };
}

/** Under max pooling, a feature adds only by how far it passes its own maximum so far. */
function splitStep(probe: Probe, scored: readonly Row[]): Split {
  // A feature that has been negative since the first token also raises its maximum, by going to zero.
  const negatives = scored[0].featureIndices.filter((_, at) => scored[0].featureValues[at] < 0);
  const features = new Set([...scored[scored.length - 1].featureIndices, ...negatives]);
  const earlier = scored.slice(0, -1);
  const computeStep = (feature: number) => {
    const own = getFeatureActivation(scored[scored.length - 1], feature);
    // Most features pass no maximum, and a page asks this of every token.
    if (earlier.some((row) => getFeatureActivation(row, feature) >= own)) return 0;
    const pool = POOLS.max({ ...probe, bias: 0 });
    const scores = scored.map((row) => pool(0, adaptRow(probe, onlyFeature(row, feature)), 0));
    return scores[scores.length - 1] - (scores.at(-2) ?? 0);
  };
  return { terms: buildTerms([...features], computeStep), baseline: 0 };
}

/** z = Σ fᵢ (w·dᵢ) + w·b_dec + w·error + b, with the SAE's transforms undone. */
async function splitResidualScore(probe: Probe, sae: SaeNetwork, row: Row): Promise<Split> {
  const features = [...row.featureIndices];
  const [directions, [decoderBias]] = await Promise.all([
    readRows(sae.decoder, features),
    readRows(sae.decoderBias, [0]),
  ]);
  const { factor, shift } = computeUndoing(sae.transforms ?? [], row.activations);
  const read = (vector: Float64Array) => dot(vector, probe.weights);
  const terms = buildTerms(features, (_, at) => factor * row.featureValues[at] * read(decodeUnit(sae, directions[at])));
  const baseline = probe.bias + read(decoderBias.map((value) => factor * value + shift));
  return { terms, baseline, error: tokenScore(probe, row) - baseline - sumTerms(terms) };
}

export function sumTerms(terms: readonly Term[]): number {
  return terms.reduce((sum, { value }) => sum + value, 0);
}

function buildTerms(features: readonly number[], getValue: (feature: number, at: number) => number): Term[] {
  return features
    .map((feature, at) => ({ feature, value: getValue(feature, at) }))
    .sort((first, second) => Math.abs(second.value) - Math.abs(first.value));
}

function onlyFeature(row: Row, feature: number): Row {
  const at = row.featureIndices.indexOf(feature);
  const [start, end] = at < 0 ? [0, 0] : [at, at + 1];
  return withFeatures(row, row.featureIndices.subarray(start, end), row.featureValues.subarray(start, end));
}
