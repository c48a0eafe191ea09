import { InputError } from "../../store/errors";
import type { TensorIndex } from "../../store/tensors/tensor-index";
import type { SaeNetwork } from "../sae";
import { readCore, type FileFamily } from "./family";

const SITES: Partial<Record<string, string>> = {
  resid_post_mlp: "hook_resid_post",
  resid_post_attn: "hook_resid_mid",
  resid_delta_mlp: "hook_mlp_out",
  resid_delta_attn: "hook_attn_out",
};
const PATH = /(?<site>resid_\w+)_v5_\d+k\/autoencoders\/(?<layer>\d+)\.pt$/;

/** OpenAI's GPT-2 autoencoders, as its own library saves them. */
export const openAi: FileFamily = {
  name: "OpenAI",
  path: PATH,
  tensor: "latent_bias",
  open({ path }) {
    const parts = PATH.exec(path)?.groups;
    const site = parts && SITES[parts.site];
    return {
      model: parts && "openai-community/gpt2",
      hook: site && `blocks.${parts.layer}.${site}`,
      trainedWithBos: true,
      context: 64,
      leftovers: ["stats_last_nonzero", "latents_activation_frequency", "latents_mean_square"],
      read: (index) => ({
        ...readCore(
          index,
          { encoder: "encoder.weight", encoderBias: "latent_bias", decoder: "decoder.weight", decoderBias: "pre_bias" },
          "encoder",
          "decoder",
        ),
        subtractsDecoderBias: true,
        ...readActivation(index),
      }),
    };
  },
};

/** The library standardises the input of a top-k autoencoder, and of no other. */
function readActivation(index: TensorIndex): Pick<SaeNetwork, "activation" | "transforms"> {
  const [kind = "ReLU", state] = [index.values.get("activation"), index.values.get("activation_state_dict")];
  if (kind === "ReLU") return { activation: { kind: "relu" } };
  const [k, after]: unknown[] = ["k", "postact_fn"].map((key) =>
    state instanceof Map ? (state.get(key) as unknown) : undefined,
  );
  if (kind !== "TopK" || typeof k !== "number" || (after !== "ReLU" && after !== "Identity")) {
    throw new InputError(`${index.source}: its "activation" is neither ReLU nor TopK.`);
  }
  return {
    activation: { kind: "topk", k, keepsNegatives: after === "Identity" },
    transforms: [{ kind: "standardise" }],
  };
}
