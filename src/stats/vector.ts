export function dot(first: Float64Array | Float32Array, second: Float64Array | Float32Array): number {
  let total = 0;
  for (let at = 0; at < first.length; at++) total += first[at] * second[at];
  return total;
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
  const length = Math.sqrt(dot(vector, vector));
  for (let at = 0; at < vector.length; at++) vector[at] /= length;
  return vector;
}

/** Null where either vector is zero, and so has no direction. */
export function cosine(first: Float64Array, second: Float64Array): number | null {
  const lengths = Math.sqrt(dot(first, first) * dot(second, second));
  return lengths > 0 ? Math.max(-1, Math.min(1, dot(first, second) / lengths)) : null;
}

/** A NaN or an infinity carries through to the sum, which as a double cannot overflow otherwise. */
export function areFinite(values: Float32Array): boolean {
  let sum = 0;
  for (let index = 0, count = values.length; index < count; index++) sum += values[index];
  return Number.isFinite(sum);
}
