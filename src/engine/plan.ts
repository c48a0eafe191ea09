import type { Lens } from "../lenses/lens";
import { hookName } from "../models/hook";
import { listWeights } from "../models/network";
import { valueCount } from "../store/tensors/tensor";
import type { Plan } from "./messages";

export function buildEnginePlan({ model, adapters, hook, otherHooks, sae, saeInput }: Lens): Plan {
  return {
    network: model.network,
    tensors: model.tensors,
    updates: adapters.flatMap(({ updates }) => updates),
    hooks: [hook, ...otherHooks],
    sae: sae && { network: sae.network, input: saeInput },
  };
}

export function weightCount(parts: readonly unknown[]): number {
  return listWeights(parts).reduce((sum, { shape }) => sum + valueCount(shape), 0);
}

/** What a plan's weights take in fp32. The embedding is left out, as it always stays in its file. */
export function convertedBytes({ network, sae }: Plan): number {
  return 4 * (weightCount([network.blocks, network.head]) + (sae ? 2 * valueCount(sae.network.encoder.shape) : 0));
}

/** A plan for the first blocks alone. Its head reads what they give, and so does its SAE where that has the right width. */
export function shortened(plan: Plan, blocks: number): Plan {
  const { network, sae } = plan;
  if (blocks >= network.blocks.length) return plan;
  const hook = { name: hookName(blocks - 1, "output"), blocks, width: network.width };
  return {
    ...plan,
    network: { ...network, blocks: network.blocks.slice(0, blocks), finalNorm: network.head && network.finalNorm },
    hooks: [hook],
    sae: sae?.input.width === hook.width ? { ...sae, input: hook } : undefined,
  };
}
