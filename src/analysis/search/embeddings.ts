/** Embeddings as they are kept, in the cache and beside an SAE: for each text, the start of its hash and a byte per value. */
import { createHash } from "node:crypto";
import { normalise } from "../../stats/vector";
import { EMBEDDING_MODEL_PIN } from "../../store/hub/pins";

/** In an SAE's folder. It only saves time, so one that is missing or out of date does no harm. */
export const EMBEDDINGS_FILE = "descriptions.embeddings";

const KEY_BYTES = 12;
const WIDTH = 384;
const LARGEST = 127;

/** By {@link buildKey}. */
export type PackedEmbeddings = Map<string, Int8Array>;

export function buildKey(text: string): string {
  return createHash("sha256")
    .update(EMBEDDING_MODEL_PIN.fingerprint)
    .update(text)
    .digest()
    .toString("hex", 0, KEY_BYTES);
}

/** It moves a cosine by about 0.001. */
export function quantise(embedding: Float32Array): Int8Array {
  const largest = embedding.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return Int8Array.from(embedding, (value) => Math.round((LARGEST * value) / largest));
}

export function restore(quantised: Int8Array): Float32Array {
  return normalise(new Float32Array(quantised));
}

export function formatEmbeddings(embeddings: PackedEmbeddings): Buffer {
  return Buffer.concat([...embeddings].flatMap(([key, values]) => [Buffer.from(key, "hex"), new Uint8Array(values)]));
}

export function parseEmbeddings(bytes: Buffer): PackedEmbeddings {
  const embeddings: PackedEmbeddings = new Map();
  for (let at = 0; at + KEY_BYTES + WIDTH <= bytes.length; at += KEY_BYTES + WIDTH)
    embeddings.set(
      bytes.toString("hex", at, at + KEY_BYTES),
      new Int8Array(bytes.buffer, bytes.byteOffset + at + KEY_BYTES, WIDTH),
    );
  return embeddings;
}
