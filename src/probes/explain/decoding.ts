/** From an SAE's features back to activations, which is how a probe on activations sees a feature. */
import type { Lens } from "../../lenses/lens";
import type { SaeNetwork, Transform } from "../../sae/sae";
import { computeNorm, dot } from "../../stats/vector";
import type { Probe } from "../probe";

/** A transcoder's skip connection and transforms work on its input, which a reading does not keep. */
export function canDecode({ sae, saeInput, hook }: Lens): boolean {
  return !!sae && (saeInput.name === hook.name || !(sae.network.skip ?? sae.network.transforms?.at(0)));
}

/** What one unit of a feature adds to a probe on activations, leaving out the transforms that differ from token to token. */
export function featureWeight({ weights }: Probe, sae: SaeNetwork, decoderRow: Float64Array): number {
  const fixed = (sae.transforms ?? []).filter(({ kind }) => kind === "scale");
  return computeUndoing(fixed, new Float32Array(1)).factor * dot(weights, decodeUnit(sae, decoderRow));
}

/** Whether a feature is decoded along its row of the decoder at unit length. */
export function hasUnitDecoder({ activation }: SaeNetwork): boolean {
  return activation.kind === "topk" && !!activation.weighByDecoderNorm;
}

/** What one unit of a feature is decoded to. */
export function decodeUnit(sae: SaeNetwork, decoderRow: Float64Array): Float64Array {
  if (!hasUnitDecoder(sae)) return decoderRow;
  const length = computeNorm(decoderRow);
  return decoderRow.map((value) => value / length);
}

/** For one token, undoing all transforms comes to `factor` times what is decoded, plus `shift` in each element. */
export function computeUndoing(
  transforms: readonly Transform[],
  activations: Float32Array,
): { factor: number; shift: number } {
  let [factor, shift] = [1, 0];
  for (const transform of transforms) {
    if (transform.kind === "scale") {
      factor /= transform.factor;
      continue;
    }
    const input = Float64Array.from(activations).map((value) => (value - shift) / factor);
    const mean = input.reduce((sum, value) => sum + value) / input.length;
    if (transform.kind === "constant norm") factor *= Math.sqrt(dot(input, input) / input.length);
    else shift += factor * mean;
    if (transform.kind === "standardise") {
      const centred = input.map((value) => value - mean);
      factor *= Math.sqrt(dot(centred, centred) / (input.length - 1));
    }
  }
  return { factor, shift };
}
