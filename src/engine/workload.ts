import type { Lens } from "../lenses/lens";
import type { Hook } from "../models/hook";
import type { Sae } from "../sae/sae";
import type { Plan } from "./messages";
import { buildEnginePlan, buildSaePlan } from "./plan";

/** A plan, with the keys by which the self-check and the pool know it. */
export interface Workload {
  readonly plan: Plan;
  readonly fingerprint: string;
  /** The same for plans that can be merged. */
  readonly origin: string;
}

export function describeLensWorkload(lens: Lens): Workload {
  const origin = JSON.stringify([lens.weights?.origin, lens.adapters.map(({ fingerprint }) => fingerprint)]);
  return { plan: buildEnginePlan(lens), fingerprint: lens.fingerprint, origin };
}

export function describeSaeWorkload({ network, fingerprint: files }: Sae, hook: Hook): Workload {
  const fingerprint = JSON.stringify([files, network.transforms, "k" in network.activation && network.activation.k]);
  return { plan: buildSaePlan(network, hook), fingerprint, origin: fingerprint };
}
