/** A trace's score as an exact sum: of what its tokens add, and of what its features add, to a baseline. */
import type { Lens } from "../../lenses/lens";
import type { Row } from "../../readings/rows";
import { unpackFloats, unpackWholeNumbers } from "../../store/packed";
import type { Curve } from "../curve";
import { adaptRow, poolRows } from "../pooling";
import type { Probe } from "../probe";
import { findDecidingTokens } from "./deciding";
import { readFeatureInputs } from "./feature-inputs";

export interface Baseline {
  readonly baseline: number;
  /** `negatives` is their mean token score. A probe that does not keep that has its threshold, and `max` its bias. */
  readonly against: "negatives" | "threshold" | "bias";
}

export function getBaseline({ pooling, bias, negatives, threshold }: Probe): Baseline {
  if (pooling === "max") return { baseline: bias, against: "bias" };
  return negatives
    ? { baseline: negatives.score, against: "negatives" }
    : { baseline: threshold, against: "threshold" };
}

/** What each point of a curve adds to the baseline. It is 0 for a token that does not decide the score. */
export function attributeTokens(curve: Curve, rows: readonly Row[]): number[] {
  const deciding = findDecidingTokens(curve, rows);
  if (!deciding) return curve.points.map(({ contribution }) => contribution);
  const { baseline } = getBaseline(curve.probe);
  const { start, weights } = deciding;
  return curve.points.map(({ contribution }, index) =>
    index >= start && index < start + weights.length ? weights[index - start] * (contribution - baseline) : 0,
  );
}

/** What holds for every trace under one probe. Each array has an entry for each of the SAE's features. */
export interface FeatureReadout {
  /** What one unit of the feature adds to a token's score. */
  readonly weights: Float64Array;
  /** Its mean in the probe's negatives. Undefined where the probe keeps none for this SAE, and 0 then stands in. */
  readonly usual?: Float64Array;
}

/** Under `max`, the baseline is the bias, at which no feature fires. */
export function readUsualFeatures({ negatives, pooling }: Probe, { sae }: Lens): FeatureReadout["usual"] {
  if (!sae || negatives?.sae !== sae.fingerprint || pooling === "max") return undefined;
  const [usual, means] = [new Float64Array(sae.network.features), unpackFloats(negatives.means)];
  unpackWholeNumbers(negatives.features).forEach((feature, at) => (usual[feature] = means[at]));
  return usual;
}

/** Each array has an entry for each of the SAE's features. */
export interface FeatureAttribution {
  /** Pooled over the tokens that decide the score, as those are weighted. */
  readonly activations: Float64Array;
  readonly contributions: Float64Array;
  /** The position of the token that gives the feature most of that activation, or -1 where it is silent. */
  readonly positions: Int32Array;
}

/** Whether a feature counts by firing less than in the probe's negatives. Its description then says what a trace lacks. */
export function isLacking({ usual }: FeatureReadout, feature: number, activation: number): boolean {
  return activation < (usual?.[feature] ?? -Infinity);
}

/** Not for `max` pooling of activations, which is no sum over features. */
export function attributeFeatures(
  curve: Curve,
  rows: readonly Row[],
  lens: Lens,
  { weights, usual }: FeatureReadout,
): FeatureAttribution {
  const { probe, points } = curve;
  const width = weights.length;
  const deciding = findDecidingTokens(curve, rows);
  const tokens = deciding
    ? deciding.weights.map((weight, at) => ({ weight, position: points[deciding.start + at].position }))
    : points.map(({ position }) => ({ weight: 1, position }));

  const [sums, largest, positions] = [new Float64Array(width), new Float64Array(width), new Int32Array(width).fill(-1)];
  for (const { weight, position } of tokens) {
    const [indices, values] = [rows[position].featureIndices, readFeatureInputs(probe, lens, rows[position])];
    for (let at = 0; at < indices.length; at++) {
      const [feature, share] = [indices[at], weight * values[at]];
      sums[feature] += share;
      if (Math.abs(share) > largest[feature]) [largest[feature], positions[feature]] = [Math.abs(share), position];
    }
  }
  const activations = deciding
    ? sums
    : poolRows(
        points.map(({ position }) => adaptRow(probe, rows[position])),
        { input: "features", pooling: "max", width },
      );
  const contributions = activations.map((value, feature) => (value - (usual?.[feature] ?? 0)) * weights[feature]);
  return { activations, contributions, positions };
}
