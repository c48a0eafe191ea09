/** Tensors as vllm-lens sends and takes them: `_helpers/_serialize.py` of its 1.3.0. */
import * as z from "zod";
import { jsonIn } from "../../store/json";
import type { FloatType } from "../../store/tensors/tensor";

const SERVED_PRECISIONS = {
  "torch.float32": "float32",
  "torch.float16": "float16",
  "torch.bfloat16": "bfloat16",
} as const;
export type ServedPrecision = (typeof SERVED_PRECISIONS)[keyof typeof SERVED_PRECISIONS];

export const FLOAT_TYPES: Record<ServedPrecision, FloatType> = { float32: "F32", float16: "F16", bfloat16: "BF16" };

export const tensorSchema = z
  .object({
    data: z.instanceof(Uint8Array),
    // NumPy has no bf16, so `dtype` calls it int16.
    original_dtype: z.enum(["torch.float32", "torch.float16", "torch.bfloat16"]),
    /** [layers, tokens, width] */
    shape: z.tuple([z.int(), z.int(), z.int()]),
    compression: z.literal("zstd"),
  })
  .transform(({ data, original_dtype, shape }) => ({
    packed: data,
    shape,
    precision: SERVED_PRECISIONS[original_dtype],
  }));
export type PackedTensor = z.output<typeof tensorSchema>;

/** No JSON string can hold this, as its quotes would be escaped. */
const TENSOR_KEY = '"residual_stream"';
const DATA_START = /"data"\s*:\s*"/;
/** Only a few short fields can come between a tensor's key and its data. */
const MOST_BYTES_BEFORE_DATA = 400;
/** A multiple of four, as base64 is decoded in fours. */
const BASE64_AT_A_TIME = 2 ** 16;

/** A reply as JSON, with its tensor's data as bytes. That can be longer than any string, and is slow to parse as one. */
export function parseReply(body: Buffer): unknown {
  const key = body.indexOf(TENSOR_KEY);
  const found = key >= 0 && DATA_START.exec(body.toString("latin1", key, key + MOST_BYTES_BEFORE_DATA));
  if (!found) return jsonIn(body.toString());
  const start = key + found.index + found[0].length;
  const end = body.indexOf('"', start);
  const reply = end < 0 ? undefined : jsonIn(body.toString("utf8", 0, start) + body.toString("utf8", end));
  const parsed = z.looseObject({ activations: z.object({ residual_stream: z.looseObject({}) }) }).safeParse(reply).data;
  if (!parsed) return reply;
  // Decoding shortens it, so it is done in place.
  const data = body.subarray(start, end);
  let filled = 0;
  for (let at = start; at < end; at += BASE64_AT_A_TIME)
    filled += data.write(body.toString("latin1", at, Math.min(end, at + BASE64_AT_A_TIME)), filled, "base64");
  parsed.activations.residual_stream.data = data.subarray(0, filled);
  return parsed;
}

export function packTensor(values: Float32Array, shape: readonly number[]): object {
  return {
    data: Buffer.from(values.buffer, values.byteOffset, values.byteLength).toString("base64"),
    dtype: "float32",
    shape,
  };
}
