/** Runs a published sentence encoder of BERT's kind, from its own ONNX file. */
import { readFile } from "node:fs/promises";
import path from "node:path";
import { type InferenceSession, Tensor } from "onnxruntime-node";
import { createSession } from "./session";

export async function loadEncoder(file: string): Promise<InferenceSession> {
  const model = { bytes: await readFile(file), folder: path.dirname(file), outputs: [] };
  return createSession(model, { device: "cpu", weights: "converted" }, true);
}

/** Each sequence's last hidden states, summed over its tokens. */
export async function embed(encoder: InferenceSession, sequences: readonly Int32Array[]): Promise<Float32Array[]> {
  const longest = Math.max(...sequences.map(({ length }) => length));
  const buildInput = (valueAt: (id: number) => number) => {
    const values = new BigInt64Array(sequences.length * longest);
    sequences.forEach((ids, row) => ids.forEach((id, at) => (values[row * longest + at] = BigInt(valueAt(id)))));
    return new Tensor("int64", values, [sequences.length, longest]);
  };
  const { last_hidden_state: hidden } = await encoder.run({
    input_ids: buildInput((id) => id),
    attention_mask: buildInput(() => 1),
    token_type_ids: buildInput(() => 0),
  });
  const [states, width] = [hidden.data as Float32Array, hidden.dims[2]];
  return sequences.map(({ length }, row) => {
    const total = new Float32Array(width);
    for (let at = 0; at < length * width; at++) total[at % width] += states[row * longest * width + at];
    return total;
  });
}
