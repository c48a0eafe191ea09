/** What is added at the hook while a steered reply is written. */
import { readRows } from "../../probes/explain/decoder-rows";
import { describeDirection, type Direction } from "../../protocol/continuing";
import { quantile, sorted } from "../../stats/summary";
import { addScaled, computeNorm } from "../../stats/vector";
import { InputError, TraceError } from "../../store/errors";
import type { Setup } from "../setup";
import type { TraceAnalysis } from "../trace-analysis";

/** A probe may weigh all of a wide SAE's features, whose decoder is too large to hold. */
const FEATURES_AT_A_TIME = 2048;

/** The unit steering vector: a feature's decoder row, or for a probe on features, the weighted sum of their rows. */
export async function computeUnitVector(direction: Direction, setup: Setup): Promise<Float64Array> {
  const vector = await resolveVector(direction, setup);
  const length = computeNorm(vector);
  if (length === 0) throw new InputError(`The ${describeDirection(direction)} is all zeros, so it has no direction.`);
  return vector.map((value) => value / length);
}

async function resolveVector(direction: Direction, { lens, probes }: Setup): Promise<Float64Array> {
  if ("feature" in direction) return decoded([[direction.feature, 1]], lens);
  const probe = probes.find(({ name }) => name === direction.probe);
  if (!probe) throw new InputError(`The lens has no probe "${direction.probe}" to steer by. Choose another.`);
  if (probe.input === "residual") return probe.weights;
  return decoded(
    [...probe.weights.entries()].filter(([, weight]) => weight !== 0),
    lens,
  );
}

async function decoded(weighted: readonly [feature: number, weight: number][], { sae, hook }: Setup["lens"]) {
  if (!sae) throw new InputError("The lens has no SAE, so it has no feature to steer by.");
  const { decoder, features } = sae.network;
  const stranger = weighted.find(([feature]) => feature >= features);
  if (stranger) throw new InputError(`The SAE has no feature ${stranger[0]}: its features are 0 to ${features - 1}.`);
  const sum = new Float64Array(hook.width);
  for (let first = 0; first < weighted.length; first += FEATURES_AT_A_TIME) {
    const some = weighted.slice(first, first + FEATURES_AT_A_TIME);
    const rows = await readRows(
      decoder,
      some.map(([feature]) => feature),
    );
    rows.forEach((row, at) => addScaled(sum, some[at][1], row));
  }
  return sum;
}

/**
 * The median activation norm, which is the unit of steering strength. Attention sinks and template tokens are left out:
 * some have a hundred times the norm of the rest.
 */
export function computeMedianLength(analysis: TraceAnalysis): number {
  const lengths = analysis.rows
    .filter((_, position) => analysis.isOrdinary(position))
    .map(({ activations }) => computeNorm(activations));
  if (lengths.length === 0)
    throw new TraceError(
      "It is too short to steer: the strength is scaled by the activations after the first token. Add a few words.",
    );
  return quantile(sorted(lengths), 0.5);
}
