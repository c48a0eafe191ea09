import type { Lens } from "../lenses/lens";
import { type Hook, hookName } from "../models/hook";
import { listWeights, type Network } from "../models/network";
import type { SaeNetwork } from "../sae/sae";
import { sum } from "../stats/summary";
import { valueCount } from "../store/tensors/tensor";
import type { Plan, Readout } from "./messages";

/** For a lens that was opened with its weights. */
export function buildEnginePlan({ weights, adapters, hook, otherHooks, sae, saeInput }: Lens): Plan {
  if (!weights) throw new Error("The lens was opened without its weights.");
  const { network, tensors } = weights;
  const readout = { hooks: [hook, ...otherHooks], sae: sae && { network: sae.network, input: saeInput } };
  return {
    fingerprint: JSON.stringify([weights.fingerprint, adapters.map(({ fingerprint }) => fingerprint)]),
    network,
    tensors,
    updates: adapters.flatMap(({ updates }) => updates),
    readouts: [{ ...readout, usesHead: !!network.head }],
  };
}

/** For an SAE that is handed the activations at its hook. */
export function buildSaePlan(sae: SaeNetwork, hook: Hook): Plan {
  const { width } = hook;
  return {
    network: { width, context: Infinity, embedding: { name: "", shape: [0, width] }, blocks: [] },
    tensors: {},
    updates: [],
    readouts: [{ hooks: [hook], sae: { network: sae, input: hook } }],
    isSaeOnly: true,
  };
}

/** One plan with the readouts of several, in order. They have to be of one model, with the same adapters. */
export function mergePlans(plans: readonly Plan[]): Plan {
  if (plans.length === 1) return plans[0];
  const reach = ({ network }: Plan) => network.blocks.length + Number(!!network.finalNorm) + Number(!!network.head);
  return {
    ...plans.reduce((deepest, plan) => (reach(plan) > reach(deepest) ? plan : deepest)),
    tensors: Object.fromEntries(plans.flatMap(({ tensors }) => Object.entries(tensors))),
    readouts: plans.flatMap(({ readouts }) => readouts),
  };
}

/** How many blocks run for a readout. One that needs only the embedding shares the stage of the first block, if there is one. */
export function countBlocks({ hooks, usesHead }: Readout, { blocks }: Network): number {
  return Math.min(blocks.length, usesHead ? Infinity : Math.max(1, ...hooks.map((hook) => hook.blocks)));
}

/** The head's output is held for no more rows than this at once, as each has a value for every token of the vocabulary. */
export function countHeadRows(vocabulary: number): number {
  return Math.ceil(2 ** 23 / vocabulary);
}

export function listSteeredHooks({ readouts }: Plan): Hook[] {
  return readouts.flatMap(({ hooks, usesHead }) => (usesHead ? hooks[0] : []));
}

export function weightCount(parts: readonly unknown[]): number {
  return listWeights(parts).reduce((count, { shape }) => count + valueCount(shape), 0);
}

/** What a plan's weights take in fp32. The embedding is left out, as it always stays in its file. */
export function convertedBytes({ network, readouts }: Plan): number {
  const saeValues = sum(readouts.map(({ sae }) => (sae ? 2 * valueCount(sae.network.encoder.shape) : 0)));
  return 4 * (weightCount([network.blocks, network.head]) + saeValues);
}

/** One lens's plan for the first blocks alone. Its head reads what they give, and so does its SAE where that has the right width. */
export function shortened(plan: Plan, blocks: number): Plan {
  const { network } = plan;
  if (blocks >= network.blocks.length) return plan;
  const [{ sae }] = plan.readouts;
  const hook = { name: hookName(blocks - 1, "output"), blocks, width: network.width };
  return {
    ...plan,
    network: { ...network, blocks: network.blocks.slice(0, blocks), finalNorm: network.head && network.finalNorm },
    readouts: [
      {
        hooks: [hook],
        sae: sae?.input.width === hook.width ? { ...sae, input: hook } : undefined,
        usesHead: !!network.head,
      },
    ],
  };
}
