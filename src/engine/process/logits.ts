/** What is made of one position's logits. A vocabulary's worth of them never leaves the engine process. */
import { Random } from "../../stats/random";
import type { Drawing } from "../messages";

export function computeLogprobs(logits: Float32Array, ids: readonly number[]): number[] {
  const { total, largest } = weigh(logits, 1);
  return ids.map((id) => logits[id] - largest - Math.log(total));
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
