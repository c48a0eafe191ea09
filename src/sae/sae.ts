import type { StoredTensor } from "../store/tensors/tensor";

/** What is done to a token's activations before they are encoded, and undone after they are decoded. */
export type Transform =
  { readonly kind: "centre" | "standardise" | "constant norm" } | { readonly kind: "scale"; readonly factor: number };

/** From the encoder's product and bias, p, to the features. */
export type Activation =
  | { readonly kind: "relu" }
  | {
      /** relu(p) where p is above the threshold: one for all features, or one for each. */
      readonly kind: "jumprelu";
      readonly threshold: StoredTensor;
      /** Whether p times the norm of the feature's decoder row is what has to pass it. */
      readonly weighByDecoderNorm?: boolean;
    }
  | {
      readonly kind: "topk";
      readonly k: number;
      readonly keepsNegatives?: boolean;
      /** Whether features compete, and are reported, as if each decoder row had unit length. */
      readonly weighByDecoderNorm?: boolean;
    }
  /** The largest of each of k runs of features. */
  | { readonly kind: "groupmax"; readonly k: number }
  /** p decides which fire. How strongly follows from the product again, times exp(logGain), plus this bias. */
  | { readonly kind: "gated"; readonly logGain: StoredTensor; readonly magnitudeBias: StoredTensor };

/** The maths of an SAE, whichever library saved it. */
export interface SaeNetwork {
  readonly inputWidth: number;
  readonly features: number;
  /** [inputWidth, features] */
  readonly encoder: StoredTensor;
  readonly encoderBias: StoredTensor;
  /** [features, inputWidth] */
  readonly decoder: StoredTensor;
  readonly decoderBias: StoredTensor;
  readonly subtractsDecoderBias: boolean;
  readonly activation: Activation;
  readonly transforms?: readonly Transform[];
  /** [inputWidth, inputWidth], from the input straight to the output. */
  readonly skip?: StoredTensor;
}

/** What an SAE's config or path says of its training. This is known before the weights are downloaded. */
export interface SaeOrigin {
  readonly model?: string;
  readonly hook?: string;
  /** For a transcoder, which reads here and predicts what is at the hook. */
  readonly inputHook?: string;
  readonly inputWidth?: number;
  readonly trainedWithBos: boolean;
  /** The length of the texts that it was trained on, in tokens. */
  readonly context?: number;
}

export interface Sae extends SaeOrigin {
  readonly name: string;
  readonly fingerprint: string;
  readonly network: SaeNetwork;
  /** `model/source`, for one that is known to be on Neuronpedia. */
  readonly neuronpediaId?: string;
}
