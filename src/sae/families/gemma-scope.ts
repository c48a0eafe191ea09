import type { TensorIndex } from "../../store/tensors/tensor-index";
import type { SaeNetwork } from "../sae";
import { readCore, type FolderFamily, PLAIN_NAMES, refuseScalingFactor } from "./family";

const SITES: Record<string, string> = { res: "hook_resid_post", mlp: "hook_mlp_out", att: "attn.hook_z" };

export const GEMMA_SCOPE_CONTEXT = 1024;

export function readGemmaScope(index: TensorIndex): SaeNetwork {
  refuseScalingFactor(index);
  const core = readCore(
    index,
    index.has("w_enc") ? { ...PLAIN_NAMES, encoder: "w_enc", decoder: "w_dec" } : PLAIN_NAMES,
  );
  return {
    ...core,
    subtractsDecoderBias: false,
    activation: { kind: "jumprelu", threshold: index.get("threshold", [core.features]) },
  };
}

/** It has no config. Model and site are in the repository's name, and the layer is in the path. */
export const gemmaScope: FolderFamily = {
  name: "Gemma Scope",
  weights: "params.npz",
  open({ path }) {
    const release = /gemma-scope-(?<size>\d+b)-(?<tuning>pt|it)-(?<site>res|mlp|att)/.exec(path)?.groups;
    const layer = /\/layer_(\d+)\/width_/.exec(path)?.[1];
    const isEmbedding = /\/embedding\/width_/.test(path);
    return {
      model: release && `google/gemma-2-${release.size}${release.tuning === "it" ? "-it" : ""}`,
      hook: isEmbedding ? "hook_embed" : release && layer && `blocks.${layer}.${SITES[release.site]}`,
      trainedWithBos: true,
      context: GEMMA_SCOPE_CONTEXT,
      read(index) {
        const network = readGemmaScope(index);
        // These were trained on the embedding before Gemma multiplies it by the root of its width.
        return isEmbedding
          ? { ...network, transforms: [{ kind: "scale", factor: network.inputWidth ** -0.5 }] }
          : network;
      },
    };
  },
};
