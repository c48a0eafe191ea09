import { sum } from "./summary";

export function softmax(scores: readonly number[]): number[] {
  const top = scores.reduce((best, score) => Math.max(best, score));
  const powers = scores.map((score) => Math.exp(score - top));
  const total = sum(powers);
  return powers.map((power) => power / total);
}

/** The mean of some values, weighted by the softmax of their logits. */
export function attend(values: readonly number[], logits: readonly number[]): number {
  return softmax(logits).reduce((total, share, at) => total + share * values[at], 0);
}
