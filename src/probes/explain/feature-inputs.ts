import type { Lens } from "../../lenses/lens";
import type { Row } from "../../readings/rows";
import { adaptRow } from "../pooling";
import type { Probe } from "../probe";
import { computeUndoing } from "./decoding";

export type FeatureRule = Pick<Probe, "input" | "shifts">;

/**
 * A token's features as they reach a probe, in the order of its `featureIndices`: shifted where the probe asks for that,
 * and for a probe on activations, times the scale by which the SAE decodes this token.
 */
export function readFeatureInputs(rule: FeatureRule, { sae }: Lens, row: Row): Float32Array | Float64Array {
  if (rule.input === "features") return adaptRow(rule, row).featureValues;
  const { factor } = computeUndoing(sae?.network.transforms ?? [], row.activations);
  return factor === 1 ? row.featureValues : Float64Array.from(row.featureValues).map((value) => factor * value);
}
