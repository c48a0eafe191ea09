import type { Lens } from "../lenses/lens";
import { InputError } from "../store/errors";
import { unpack } from "../store/tensors/entry";
import { byteLength, valueCount } from "../store/tensors/tensor";
import type { ProbeFile } from "./probe-file";

/**
 * What to take off each feature that fires, to get relu(pre − threshold). A JumpReLU SAE gives pre itself wherever
 * that is above the threshold, so the usual reading serves.
 */
export function computeShifts(
  { encoding, input }: Pick<ProbeFile, "encoding" | "input">,
  { sae }: Lens,
): Float32Array | undefined {
  if (!encoding) return undefined;
  const refuse = (reason: string) =>
    new InputError(
      `The encoding "shifted" is relu(pre − threshold), but ${reason}. Leave the encoding out, or use another SAE.`,
    );
  if (input !== "features" || !sae)
    throw new InputError('The encoding "shifted" needs the input "features", and an SAE.');
  const { activation, features } = sae.network;
  if (activation.kind !== "jumprelu") throw refuse(`${sae.name} is not a JumpReLU SAE, and has no thresholds`);
  if (activation.weighByDecoderNorm) throw refuse(`${sae.name} has thresholds for pre times the decoder's norm`);

  const { place, type, shape } = activation.threshold;
  const available = byteLength(activation.threshold);
  const thresholds = unpack({ place, available, dtype: type, shape: [valueCount(shape)], strides: [1] });
  if (thresholds.some((threshold) => threshold < 0))
    throw refuse(`${sae.name} has thresholds below 0, and does not give pre between them and 0`);
  return thresholds.length === 1 ? new Float32Array(features).fill(thresholds[0]) : thresholds;
}
