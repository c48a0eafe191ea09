import type { InferenceSession } from "onnxruntime-node";
import type { SaeOutputNames } from "../graph/names";
import type { FeatureRows } from "../messages";

/** Sorts what fires by token, and each token's by strength. */
export function collectFeatures(
  outputs: InferenceSession.ReturnType,
  names: SaeOutputNames,
  tokens: number,
  features: number,
): FeatureRows {
  const all = outputs[names.values].data as Float32Array;
  const isChosen = names.indices in outputs;
  const longs = outputs[isChosen ? names.indices : names.places].data as BigInt64Array;
  // Each is below 2³², so its low half is all of it, and no BigInt has to be made.
  const halves = new Uint32Array(longs.buffer, longs.byteOffset, 2 * longs.length);
  const offsets = new Uint32Array(tokens + 1);
  const [indices, values] = [new Uint32Array(all.length), new Float32Array(all.length)];
  let [at, kept] = [0, 0];
  for (let token = 1; token <= tokens; token++) {
    const firing: number[] = [];
    const end = isChosen ? (token * all.length) / tokens : all.length;
    for (; at < end && (isChosen || halves[2 * at] < token * features); at++) if (all[at] !== 0) firing.push(at);
    for (const source of firing.sort((a, b) => all[b] - all[a])) {
      indices[kept] = halves[2 * source] % features;
      values[kept++] = all[source];
    }
    offsets[token] = kept;
  }
  return {
    offsets,
    indices: indices.subarray(0, kept),
    values: values.subarray(0, kept),
    squaredErrors: outputs[names.squaredErrors].data as Float32Array,
  };
}
