import type { Lens } from "../../lenses/lens";
import { readRows } from "../../probes/explain/decoder-rows";
import { featureWeight } from "../../probes/explain/decoding";
import type { Probe } from "../../probes/probe";
import type { FeatureProfile } from "../../protocol/features";
import { formatQuantity, formatCount } from "../../protocol/wording";
import type { Sae } from "../../sae/sae";
import type { TaskContext } from "../../store/progress";
import { runJob } from "../jobs/run-job";
import type { Setup } from "../setup";
import { shortModelName } from "../wording";
import { checkFeature, requireSae } from "./index-features";
import { summariseFeature } from "./summary";

const SIMILAR = 8;

/** The feature's row of the decoder. */
export async function readFeatureDirection(lens: Lens, feature: number): Promise<Float64Array> {
  checkFeature(lens, feature);
  return (await readRows(requireSae(lens).network.decoder, [feature]))[0];
}

export async function computeFeatureProfile(
  { lens, probes }: Setup,
  index: number,
  task?: TaskContext,
): Promise<FeatureProfile> {
  const sae = requireSae(lens);
  const vector = await readFeatureDirection(lens, index);
  const nearest = await runJob("nearestRows", { matrix: sae.network.decoder, vector, count: SIMILAR + 1 }, task);
  return {
    index,
    lens: `${shortModelName(lens)} at ${lens.hook.name}`,
    descriptions: lens.descriptions.all(index),
    similar: nearest
      .filter(({ row }) => row !== index)
      .slice(0, SIMILAR)
      .map(({ row, value }) => ({ ...summariseFeature(lens, row), cosine: value })),
    probes: probes.map((probe) => ({
      name: probe.name,
      ...(probe.input === "features" ? inputWeight(probe, index) : directionWeight(probe, sae, vector)),
    })),
  };
}

function inputWeight({ weights }: Probe, feature: number) {
  const weight = weights[feature];
  if (weight === 0) return { weight, note: "not one of its inputs" };
  const rank = 1 + weights.filter((other) => Math.abs(other) > Math.abs(weight)).length;
  const inputs = weights.filter((other) => other !== 0).length;
  return { weight, note: `number ${formatCount(rank)} by size, of ${formatQuantity(inputs, "input")}` };
}

function directionWeight(probe: Probe, { network }: Sae, direction: Float64Array) {
  const isScaled = network.transforms?.some(({ kind }) => kind === "standardise" || kind === "constant norm");
  const note = [
    "its dot product with the feature's direction",
    isScaled && "before the SAE scales that by each token's norm",
    probe.pooling === "max" && "before its maximum",
  ];
  return { weight: featureWeight(probe, network, direction), note: note.filter(Boolean).join(", ") };
}
