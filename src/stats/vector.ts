/** The loops that run for each token take four values a step, which halves their time: V8 checks its arrays once in each. */
const STEP = 4;

export function dot(first: Float64Array | Float32Array, second: Float64Array | Float32Array): number {
  const { length } = first;
  let total = 0;
  let at = 0;
  for (; at + STEP <= length; at += STEP) {
    total += first[at] * second[at];
    total += first[at + 1] * second[at + 1];
    total += first[at + 2] * second[at + 2];
    total += first[at + 3] * second[at + 3];
  }
  for (; at < length; at++) total += first[at] * second[at];
  return total;
}

/** Euclidean. */
export function computeNorm(values: Float64Array | Float32Array): number {
  const { length } = values;
  let total = 0;
  let at = 0;
  for (; at + STEP <= length; at += STEP)
    total += values[at] ** 2 + values[at + 1] ** 2 + (values[at + 2] ** 2 + values[at + 3] ** 2);
  for (; at < length; at++) total += values[at] ** 2;
  return Math.sqrt(total);
}

/** Euclidean. */
export function computeDistance(first: Float32Array, second: Float32Array): number {
  let total = 0;
  for (let at = 0; at < first.length; at++) total += (first[at] - second[at]) ** 2;
  return Math.sqrt(total);
}

/** into += scale × vector */
export function addScaled(into: Float64Array, scale: number, vector: Float64Array): void {
  for (let at = 0; at < into.length; at++) into[at] += scale * vector[at];
}

/** Scales it to unit length, in place. */
export function normalise(vector: Float32Array): Float32Array {
  const length = computeNorm(vector);
  for (let at = 0; at < vector.length; at++) vector[at] /= length;
  return vector;
}

/** Null where either vector is zero, and so has no direction. */
export function cosine(first: Float64Array, second: Float64Array): number | null {
  const lengths = Math.sqrt(dot(first, first) * dot(second, second));
  return lengths > 0 ? Math.max(-1, Math.min(1, dot(first, second) / lengths)) : null;
}

/** A NaN or an infinity carries through to the sum of squares, which as a double cannot overflow otherwise. */
export function areFinite(values: Float32Array): boolean {
  return Number.isFinite(computeNorm(values));
}
