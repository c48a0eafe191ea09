/** What is made of one position's logits. A vocabulary's worth of them leaves the engine only to go to another. */
import { Random } from "../../stats/random";
import type { Drawing } from "../messages";

export function computeLogprobs(logits: Float32Array, ids: readonly number[]): number[] {
  const { total, largest } = weigh(logits, 1);
  return ids.map((id) => logits[id] - largest - Math.log(total));
}

/** The likeliest first. */
export function listLikeliest(logits: Float32Array, count: number): number[] {
  const best: number[] = [];
  let least = count > 0 ? -Infinity : Infinity;
  for (let id = 0; id < logits.length; id++) {
    if (logits[id] <= least) continue;
    best.splice(best.findLastIndex((other) => logits[other] >= logits[id]) + 1, 0, id);
    if (best.length > count) best.pop();
    if (best.length === count) least = logits[best[count - 1]];
  }
  return best;
}

/** KL(first ‖ second) in nats. Where one vocabulary is longer, both are cut to the shorter one and normalised again. */
export function computeKl(first: Float32Array, second: Float32Array): number {
  const length = Math.min(first.length, second.length);
  const [p, q] = [first, second].map((logits) => weigh(logits.subarray(0, length), 1));
  let excess = 0;
  for (let id = 0; id < length; id++) excess += p.weights[id] * (first[id] - second[id]);
  return Math.max(0, excess / p.total - (p.largest - q.largest) - Math.log(p.total / q.total));
}

/**
 * Each token draws an exponential waiting time whose rate is its probability, and the first to arrive wins. A seed
 * gives a token the same noise under any logits, so two replies with one seed diverge only where their logits differ
 * enough.
 */
export function drawToken(logits: Float32Array, { temperature, topP = 1 }: Drawing, seed: number): number {
  if (temperature === 0) return likeliest(logits);
  const { weights, total } = weigh(logits, temperature);
  const least = topP < 1 ? leastInNucleus(weights, total, topP) : 0;
  const random = new Random(seed);
  let [winner, soonest] = [0, Infinity];
  for (let id = 0; id < weights.length; id++) {
    const luck = random.next();
    // The time is at least luck / weight, which spares nearly every token the logarithm.
    if (weights[id] < least || luck >= soonest * weights[id]) continue;
    const time = -Math.log1p(-luck) / weights[id];
    if (time < soonest) [winner, soonest] = [id, time];
  }
  return winner;
}

function likeliest(logits: Float32Array): number {
  let best = 0;
  for (let id = 1; id < logits.length; id++) if (logits[id] > logits[best]) best = id;
  return best;
}

/** Unnormalised probabilities. The likeliest token weighs 1. */
function weigh(logits: Float32Array, temperature: number): { weights: Float64Array; total: number; largest: number } {
  const largest = logits[likeliest(logits)];
  const weights = new Float64Array(logits.length);
  let total = 0;
  for (let id = 0; id < logits.length; id++) total += weights[id] = Math.exp((logits[id] - largest) / temperature);
  return { weights, total, largest };
}

/** The smallest weight among the fewest likeliest tokens that together have the probability `topP`. */
function leastInNucleus(weights: Float64Array, total: number, topP: number): number {
  // All tokens below this together have less than 1 - topP, so they need no sorting.
  const floor = ((1 - topP) * total) / weights.length;
  const ascending = weights.filter((weight) => weight >= floor).sort();
  let [at, mass] = [ascending.length, 0];
  do mass += ascending[--at];
  while (at > 0 && mass < topP * total);
  return ascending[at];
}
