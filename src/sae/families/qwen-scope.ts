import { InputError } from "../../store/errors";
import { readCore, type FileFamily, PLAIN_NAMES } from "./family";

export const qwenScope: FileFamily = {
  name: "Qwen-Scope",
  path: /layer\d+\.sae\.pt$/,
  tensor: "W_enc",
  open({ path }) {
    const k = /L0_(\d+)\//.exec(path)?.[1];
    const layer = /layer(\d+)\.sae\.pt$/.exec(path)?.[1];
    if (!k || !layer) {
      throw new InputError(
        `${path}: only its path can say what this SAE is. Qwen-Scope's ends like SAE-Res-Qwen3-1.7B-Base-W32K-L0_50/layer20.sae.pt.`,
      );
    }
    const model = /SAE-Res-(Qwen[^/]+)-W\d+K-L0_/.exec(path)?.[1];
    return {
      model: model && `Qwen/${model}`,
      hook: `blocks.${layer}.hook_resid_post`,
      trainedWithBos: false,
      read: (index) => ({
        ...readCore(index, PLAIN_NAMES, "encoder", "decoder"),
        subtractsDecoderBias: false,
        activation: { kind: "topk", k: Number(k), keepsNegatives: true },
      }),
    };
  },
};
