import { readCore, type FileFamily } from "./family";

const PATH = /(?<model>Llama-[\d.]+-\d+B-Instruct)-SAE-l(?<layer>\d+)\.pth?$/;
const NAMES = {
  encoder: "encoder_linear.weight",
  encoderBias: "encoder_linear.bias",
  decoder: "decoder_linear.weight",
  decoderBias: "decoder_linear.bias",
};

export const goodfire: FileFamily = {
  name: "Goodfire",
  path: PATH,
  tensor: NAMES.encoder,
  open({ path }) {
    const parts = PATH.exec(path)?.groups;
    return {
      model: parts && `meta-llama/${parts.model}`,
      hook: parts && `blocks.${parts.layer}.hook_resid_post`,
      trainedWithBos: false,
      read: (index) => ({
        ...readCore(index, NAMES, "encoder", "decoder"),
        subtractsDecoderBias: false,
        activation: { kind: "relu" },
      }),
    };
  },
};
