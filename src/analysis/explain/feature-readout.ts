import type { Lens } from "../../lenses/lens";
import { type FeatureReadout, readUsualFeatures } from "../../probes/explain/attribution";
import { canDecode, hasUnitDecoder } from "../../probes/explain/decoding";
import type { Probe } from "../../probes/probe";
import type { SaeNetwork } from "../../sae/sae";
import type { TaskContext } from "../../store/progress";
import { multiplyRows } from "../../store/tensors/products";
import { runJob } from "../jobs/run-job";

/** A decoder of up to this many values is multiplied sooner than a thread would start. */
const SMALL_DECODER = 2 ** 23;

const readouts = new WeakMap<Probe, FeatureReadout>();

/** Why a probe's score is no sum over the lens's features. Undefined where it is one. */
export function describeFeatureless({ input, pooling }: Probe, lens: Lens): string | undefined {
  if (!lens.sae) return "This lens has no SAE, so the score is not split by feature.";
  if (input === "features") return undefined;
  if (pooling === "max") return "A maximum over activations is no sum over features, so it is not split by feature.";
  return canDecode(lens)
    ? undefined
    : "This transcoder needs its own input to be decoded, so the score is not split by feature.";
}

/** Undefined for a probe that {@link describeFeatureless} has a reason for. */
export async function loadFeatureReadout(
  probe: Probe,
  lens: Lens,
  task: TaskContext = {},
): Promise<FeatureReadout | undefined> {
  if (!lens.sae || describeFeatureless(probe, lens)) return undefined;
  const readout = readouts.get(probe) ?? {
    weights: probe.input === "features" ? probe.weights : await readDecoder(probe, lens.sae.network, task),
    usual: readUsualFeatures(probe, lens),
  };
  readouts.set(probe, readout);
  return readout;
}

/** The probe's dot product with each feature's direction. */
async function readDecoder({ weights }: Probe, sae: SaeNetwork, task: TaskContext): Promise<Float64Array> {
  const input = { matrix: sae.decoder, vector: weights };
  const isSmall = sae.features * weights.length <= SMALL_DECODER;
  const { products, squares } = isSmall ? multiplyRows(input) : await runJob("multiplyRows", input, task);
  // A row of zeros has no direction, and adds nothing.
  return hasUnitDecoder(sae) ? products.map((product, row) => product / (Math.sqrt(squares[row]) || 1)) : products;
}
