/** The thread that turns a reply's bytes into checked values. It answers one request after another. */
import { parentPort } from "node:worker_threads";
import { ZSTDDecoder } from "zstddec";
import { areFinite } from "../../stats/vector";
import { widenToFloat32 } from "../../store/tensors/entry";
import { BYTES_PER_VALUE, valueCount } from "../../store/tensors/tensor";
import type { Unpacked, UnpackRequest } from "./unpack";
import { FLOAT_TYPES } from "./wire";

const VALUES_COMPARED = 64;
const SAME_WITHIN = 0.02;

const decoder = new ZSTDDecoder();

function unpack({ tensor: { packed, shape, precision }, ids }: UnpackRequest): Unpacked {
  const [[layers, , width], type] = [shape, FLOAT_TYPES[precision]];
  const length = valueCount(shape) * BYTES_PER_VALUE[type];
  const bytes = decoder.decode(packed, length);
  if (bytes.length !== length) return "damaged";
  const size = length / layers;
  const values = Array.from({ length: layers }, (_, layer) =>
    widenToFloat32(bytes.subarray(layer * size, (layer + 1) * size), type),
  );
  if (!values.every(areFinite)) return "not finite";
  return values.some((layer) => hasRestarted(layer, ids, width)) ? "restarted" : values;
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

void decoder.init().then(() =>
  parentPort?.on("message", (request: UnpackRequest) => {
    const result = unpack(request);
    const buffers = typeof result === "string" ? [] : result.map(({ buffer }) => buffer as ArrayBuffer);
    parentPort?.postMessage(result, [...new Set(buffers)]);
  }),
);
