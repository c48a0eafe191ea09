/** One request for the residual stream, and the checks of its reply. */
import * as z from "zod";
import { InputError, TraceError } from "../../store/errors";
import type { VllmClient } from "./client";
import { type Fault, unpack } from "./unpack";
import { type PackedTensor, type ServedPrecision, tensorSchema } from "./wire";

/** A layer that the model lacks is left out in silence, and a server without the plugin sends no activations at all. */
export const residualsSchema = z.object({ activations: z.object({ residual_stream: tensorSchema }).nullish() });

export interface Expectation {
  readonly ids: ArrayLike<number>;
  readonly layers: number;
  readonly width: number;
  readonly precision: ServedPrecision;
}

const FAULTS: Record<Fault, string> = {
  damaged: "sent activations that are damaged or cut short. Try again.",
  "not finite": "sent a value that is not finite. Serve the model with --dtype bfloat16 or float32.",
  restarted:
    "ran out of KV cache and began the trace again, so its activations no longer line up with the tokens. Try again, or give it more memory.",
};

/** Layer L is `blocks.L.hook_resid_post`. A request has one prompt, as the plugin answers only for the first of several. */
export function buildResidualsRequest(model: string, ids: ArrayLike<number>, layers: readonly number[]) {
  const vllm_xargs = { output_residual_stream: JSON.stringify(layers) };
  return { model, prompt: Array.from(ids), max_tokens: 1, temperature: 0, vllm_xargs };
}

/** [tokens from `from` on, width] for each layer, in ascending order. */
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
      `${address} sent activations of the shape [${tensor.shape.join(", ")}], where [${shape.join(", ")}] was expected: layers, tokens and width. ${again}`,
    );
  if (tensor.precision !== precision)
    throw new InputError(`${address} sent ${tensor.precision}, where it had sent ${precision} before. ${again}`);
  const values = await unpack({ tensor, ids });
  if (typeof values === "string") throw new TraceError(`${address} ${FAULTS[values]}`);
  return values.map((layer) => layer.subarray(from * width));
}
