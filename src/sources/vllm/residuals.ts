/** One request for the residual stream, and the checks of its reply. */
import * as z from "zod";
import { areFinite } from "../../stats/vector";
import { InputError, TraceError } from "../../store/errors";
import { widenToFloat32 } from "../../store/tensors/entry";
import type { VllmClient } from "./client";
import { FLOAT_TYPES, type PackedTensor, type ServedPrecision, tensorSchema, unpackTensor } from "./wire";

/** A layer that the model lacks is left out in silence, and a server without the plugin sends no activations at all. */
export const residualsSchema = z.object({ activations: z.object({ residual_stream: tensorSchema }).nullish() });

export interface Expectation {
  readonly ids: ArrayLike<number>;
  readonly layers: number;
  readonly width: number;
  readonly precision: ServedPrecision;
}

const VALUES_COMPARED = 64;
const SAME_WITHIN = 0.02;

/** Layer L is `blocks.L.hook_resid_post`. A request has one prompt, as the plugin answers only for the first of several. */
export function buildResidualsRequest(model: string, ids: ArrayLike<number>, layers: readonly number[]) {
  const vllm_xargs = { output_residual_stream: JSON.stringify(layers) };
  return { model, prompt: Array.from(ids), max_tokens: 1, temperature: 0, vllm_xargs };
}

/** [tokens from `from` on, width] for each layer, in rising order. */
export async function unpackResiduals(
  { address }: VllmClient,
  tensor: PackedTensor | undefined,
  { ids, layers, width, precision }: Expectation,
  from = 0,
): Promise<Float32Array[]> {
  const shape = [layers, ids.length, width];
  const again = "Check that it still serves this model, with vllm-lens, and choose the lens again.";
  if (!tensor) throw new InputError(`${address} sent no activations. ${again}`);
  if (tensor.shape.join() !== shape.join())
    throw new InputError(
      `${address} sent activations of the shape [${tensor.shape.join(", ")}], where [${shape.join(", ")}] was due: layers, tokens and width. ${again}`,
    );
  if (tensor.precision !== precision)
    throw new InputError(`${address} sent ${tensor.precision}, where it had sent ${precision} before. ${again}`);
  const bytes = await unpackTensor(tensor);
  if (!bytes) throw new TraceError(`${address} sent activations that are damaged or cut short. Try again.`);
  const size = bytes.length / layers;
  return Array.from({ length: layers }, (_, layer) => {
    const values = widenToFloat32(bytes.subarray(layer * size, (layer + 1) * size), FLOAT_TYPES[precision]);
    if (!areFinite(values))
      throw new TraceError(
        `${address} sent a value that is not finite. Serve the model with --dtype bfloat16 or float32.`,
      );
    if (hasRestarted(values, ids, width))
      throw new TraceError(
        `${address} ran out of KV cache and began the trace again, after which its activations are out of place. Try again, or give it more memory.`,
      );
    return values.subarray(from * width);
  });
}

/**
 * When vLLM preempts a request, the plugin keeps the rows that it has, adds those of the second pass, and cuts them to
 * the right length. Position 0's row then turns up again under another token.
 */
function hasRestarted(values: Float32Array, ids: ArrayLike<number>, width: number): boolean {
  const compared = Math.min(width, VALUES_COMPARED);
  for (let token = 1; token < ids.length; token++) {
    let alike = 0;
    for (let at = 0; at < compared; at++)
      if (Math.abs(values[token * width + at] - values[at]) < SAME_WITHIN * Math.abs(values[at])) alike++;
    if (alike >= 0.9 * compared && ids[token] !== ids[0]) return true;
  }
  return false;
}
