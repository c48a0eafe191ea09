import { InputError } from "../store/errors";
import type { ModelConfig } from "./model";
import { baseName, type Network } from "./network";

/** The places in a block, each with the name that it has here, and the other spellings of what follows the block's number. */
const SITES = {
  attentionMix: {
    name: "blocks.#.attn.hook_z",
    modules: /^\.(self_attn\.o_proj|linear_attn\.out_proj|attn\.c_proj|attention\.dense)\.input$/,
  },
  bareAttention: {
    name: "layers.#.self_attn",
    modules: /^\.(self_attn|linear_attn|attn|attention)(\.(o_proj|out_proj|c_proj|dense))?(\.output)?$/,
  },
  attentionOutput: { name: "blocks.#.hook_attn_out", modules: undefined },
  middle: { name: "blocks.#.hook_resid_mid", modules: undefined },
  mlpInput: { name: "blocks.#.mlp.hook_in", modules: /^\.(mlp\.input|pre_feedforward_layernorm\.output)$/ },
  bareMlp: { name: "layers.#.mlp", modules: /^\.mlp(\.(down_proj|c_proj|dense_4h_to_h))?(\.output)?$/ },
  mlpOutput: { name: "blocks.#.hook_mlp_out", modules: /^\.post_feedforward_layernorm(\.output)?$/ },
  output: { name: "blocks.#.hook_resid_post", modules: /^(\.output)?$/ },
};

export type Site = keyof typeof SITES;

export const TOKEN_EMBEDDING = "hook_embed";
export const FIRST_INPUT = "blocks.0.hook_resid_pre";
export const FINAL_NORM = "final_norm";

export interface Hook {
  /** All names for one place, such as block 1's input and block 0's output, resolve to the same one. */
  readonly name: string;
  /** How many blocks have to run, the last perhaps in part. */
  readonly blocks: number;
  readonly width: number;
}

export function hookName(block: number, site: Site): string {
  return SITES[site].name.replace("#", String(block));
}

/** Whether the activation at a hook is the residual stream, or is added to it as it is. */
export function writesToResidual({ name, blocks }: Hook): boolean {
  const sites: Site[] = ["attentionOutput", "middle", "mlpOutput", "output"];
  return blocks === 0 || sites.some((site) => hookName(blocks - 1, site) === name);
}

/** Takes TransformerLens' names, and the paths of transformers' modules. */
export function resolveHook(
  spelling: string,
  { shape, network }: Pick<ModelConfig, "shape" | "network">,
  model: string,
): Hook {
  const { width, blocks } = shape;
  const name = baseName(spelling);
  if (name === FIRST_INPUT) return { name, blocks: 0, width };
  if (/^(hook_embed|embed_tokens|embed_in|wte)$/.test(name))
    return { name: network?.positions ? TOKEN_EMBEDDING : FIRST_INPUT, blocks: 0, width };
  if (/^(final_norm|norm|ln_f|final_layer_norm)$/.test(name)) return { name: FINAL_NORM, blocks, width };

  const [, list, number, rest] = /^(blocks|layers|h)\.(\d+)(.*)$/.exec(name) ?? [];
  const isInput = list === "blocks" && rest === ".hook_resid_pre";
  const index = Number(number) - Number(isInput);
  const matches = (site: Site) =>
    list === "blocks" ? hookName(index, site) === name : SITES[site].modules?.test(rest);
  let site = isInput ? "output" : list && (Object.keys(SITES) as Site[]).find(matches);
  if (!site)
    throw new InputError(
      `The hook "${spelling}" is not supported. Use one such as ${hookName(0, "output")}, or another from docs/models.md.`,
    );
  if (Number(number) >= blocks) throw new InputError(`${model} has no ${spelling}: its blocks are 0 to ${blocks - 1}.`);
  if (!network) {
    if (site === "attentionMix")
      throw new InputError(
        `The width of ${spelling} is not known for the architecture of ${model}. Use ${hookName(index, "output")}.`,
      );
    return { name: hookName(index, site), blocks: index + 1, width };
  }

  const { attention, attentionOutputNorm, mlpOutputNorm, isParallel } = network.blocks[index];
  if (site === "middle" && isParallel)
    throw new InputError(`${model} has no ${spelling}: its attention and MLP run side by side.`);
  if (site === "bareAttention" && !attentionOutputNorm) site = "attentionOutput";
  if (site === "bareMlp" && !mlpOutputNorm) site = "mlpOutput";
  return {
    name: hookName(index, site),
    blocks: index + 1,
    width: site === "attentionMix" ? attention.heads * attention.headDim : width,
  };
}

/** The part of a network that runs before the last of some hooks. */
export function cutAt(network: Network, hooks: readonly Hook[]): Network {
  return {
    ...network,
    blocks: network.blocks.slice(0, Math.max(...hooks.map(({ blocks }) => blocks))),
    finalNorm: hooks.some(({ name }) => name === FINAL_NORM) ? network.finalNorm : undefined,
    head: undefined,
  };
}
