/** What passes between the engine process and its client. */
import type { Update } from "../models/adapter";
import type { Hook } from "../models/hook";
import type { Network } from "../models/network";
import type { SaeNetwork } from "../sae/sae";
import type { PackedError } from "../store/errors";
import type { StoredInt8, StoredTensor } from "../store/tensors/tensor";
import type { Device, Precision } from "./devices";

/** `fused` is onnxruntime's GroupQueryAttention, `standard` is ONNX's Attention, and `plain` is matrix products and a softmax. */
export const ATTENTION_KERNELS = ["fused", "standard", "plain"] as const;
export type AttentionKernel = (typeof ATTENTION_KERNELS)[number];

/**
 * How the weights are held, which changes no arithmetic.
 * - `converted`: to the type of the products, once.
 * - `16-bit`: each matrix is converted when it is used, and then dropped.
 * - `streamed`: likewise, and only one block at a time is mapped from the files.
 */
export type WeightMode = "converted" | "16-bit" | "streamed";

export interface Backend {
  readonly device: Device;
  readonly precision: Precision;
  readonly attention: AttentionKernel;
  readonly weights: WeightMode;
  /** On the CPU. By default, as many as there are cores. */
  readonly threads?: number;
}

/** What one lens takes from a model. */
export interface Readout {
  /** The first is the lens's own. */
  readonly hooks: readonly Hook[];
  readonly sae?: { readonly network: SaeNetwork; readonly input: Hook };
  /** Set where every block and the head are run. Such a readout is steered at its first hook. */
  readonly usesHead?: boolean;
}

/** One or more lenses of a model, reduced to what the graph is built from. */
export interface Plan {
  /** Of the weights and the adapters. */
  readonly fingerprint?: string;
  readonly network: Network;
  readonly tensors: Readonly<Partial<Record<string, StoredTensor>>>;
  /** The adapters' changes, each with its tensor's name, in order. */
  readonly updates: readonly (readonly [string, Update])[];
  readonly readouts: readonly Readout[];
  /** Set for an SAE alone, which is handed its activations. The network then gives only their width. */
  readonly isSaeOnly?: boolean;
  /** For the CPU: the products whose matrices are in the cache, each by the name of its first weight. */
  readonly matrices?: Readonly<Partial<Record<string, CachedMatrix>>>;
  /** Set for the pass that makes those matrices. */
  readonly convertsTo?: Precision;
}

/** In fp32 it is [inputs, outputs]. Adapters are merged in. */
export type CachedMatrix = StoredTensor | QuantisedMatrix;

export interface QuantisedMatrix {
  /** [inputs, outputs], smoothed and rotated. */
  readonly values: StoredInt8;
  /** [outputs] */
  readonly scales: StoredTensor;
  /** [inputs], what the input's columns are multiplied by. */
  readonly smoothing: StoredTensor;
}

/** Asks for a plan's matrices to be written to a file. */
export interface Convert {
  readonly plan: Plan;
  readonly precision: Precision;
  /** The tokens that pass through meanwhile. At `fast`, the inputs are smoothed by them. */
  readonly sample: Int32Array;
  readonly file: string;
}

/** Where the parts of one `CachedMatrix` start in that file. */
export interface MatrixPlace {
  readonly name: string;
  readonly offset: number;
  readonly inputs: number;
  readonly outputs: number;
}

/** Each priority has its own KV cache, so that work for the screen does not undo a batch's, nor the reverse. */
export type Priority = "screen" | "batch";

/** Who a request comes from. Each caller has its own KV caches. */
export interface Caller {
  readonly id: number;
  /** Its place among the plan's readouts. */
  readonly readout: number;
  /** As in `Addressed`. */
  readonly worker?: number;
}

/** Asks for the next chunk of a sequence. */
export interface Advance {
  readonly priority: Priority;
  readonly ids: Int32Array;
  /** The first token that the caller lacks. */
  readonly from: number;
  readonly maxTokens: number;
  /** For each position from `from` on, the tokens whose log-probabilities as the next token are wanted. */
  readonly candidates?: readonly (readonly number[])[];
  /** The hooks whose activations are wanted, by their places in the readout. By default, all. */
  readonly hooks?: readonly number[];
}

export interface Chunk {
  /** Before `from` where the cache did not reach that far. The caller then asks again. */
  readonly start: number;
  readonly tokens: number;
  /** [tokens, width] for each hook. */
  readonly activations: readonly Float32Array[];
  readonly features?: FeatureRows;
  /** For as many of the lists of candidates as the chunk reaches. */
  readonly logprobs?: readonly (readonly number[])[];
}

/** Puts rows of the residual stream, from after any block, through the final norm and the head. */
export interface Predict {
  /** [rows, width] */
  readonly residuals: Float32Array;
  /** For each row, the token whose log-probability is wanted. */
  readonly next: readonly number[];
  /** How many of the likeliest tokens are listed. */
  readonly count: number;
  /** [rows, its vocabulary], another model's log-probabilities. */
  readonly versus?: Float32Array;
}

/** What a model expects as the next token. */
export interface Forecast {
  /** Of the token that was asked about. */
  readonly logprob: number;
  readonly likeliest: readonly { readonly id: number; readonly logprob: number }[];
  /** What the other model expects, with KL(that ‖ this) in nats. */
  readonly versus?: Forecast & { readonly kl: number };
}

export interface Drawing {
  /** 0 is greedy decoding. */
  readonly temperature: number;
  /** Nucleus sampling: only the likeliest tokens with this total probability are sampled. By default, all are. */
  readonly topP?: number;
}

/** Asks for one more token of each of some replies to one prompt. */
export interface Step extends Drawing {
  /** In the first step: the prompt without its last token, as it has just been read at batch priority. */
  readonly prefix?: Int32Array;
  readonly replies: readonly {
    /** Its place among the replies of the step before, and 0 in the first. */
    readonly previous: number;
    /** Its last token, which is read now. */
    readonly id: number;
    readonly seed: number;
    /** Added at the hook. */
    readonly steering?: Float32Array;
  }[];
}

export interface Drawn {
  readonly id: number;
  readonly logit: number;
}

/** The features that fire, strongest first. Token t's lie from `offsets[t]` up to `offsets[t + 1]`. */
export interface FeatureRows {
  readonly offsets: Uint32Array;
  readonly indices: Uint32Array;
  readonly values: Float32Array;
  /** [tokens], the SAE's squared reconstruction error. */
  readonly squaredErrors: Float32Array;
}

export type EngineRequest =
  | { readonly kind: "open device"; readonly device: Device }
  | { readonly kind: "convert"; readonly convert: Convert }
  | { readonly kind: "load"; readonly plan: Plan; readonly backend: Backend }
  | { readonly kind: "advance"; readonly caller: Caller; readonly advance: Advance }
  /** Whole sequences in one pass, which leaves nothing in the KV cache. The chunk has each in turn, padded to the length of the longest. */
  | { readonly kind: "together"; readonly caller: Caller; readonly sequences: readonly Int32Array[] }
  | { readonly kind: "step"; readonly caller: Caller; readonly step: Step }
  | { readonly kind: "predict"; readonly predict: Predict }
  /** As `predict`, for no more rows than `countHeadRows`. The answer is all their log-probabilities, [rows, vocabulary]. */
  | { readonly kind: "distributions"; readonly residuals: Float32Array }
  /** [tokens, width], for a plan that is an SAE alone. */
  | { readonly kind: "encode"; readonly activations: Float32Array }
  /** A sentence encoder's ONNX file, in place of a lens. */
  | { readonly kind: "load encoder"; readonly file: string }
  | { readonly kind: "embed"; readonly sequences: readonly Int32Array[] }
  /** Frees a caller's KV caches. */
  | { readonly kind: "release"; readonly id: number };

/** What each kind of request is answered with. */
export interface Results {
  readonly "open device": undefined;
  readonly convert: MatrixPlace[];
  readonly load: undefined;
  readonly advance: Chunk;
  readonly together: Chunk;
  readonly step: readonly Drawn[];
  readonly predict: readonly Forecast[];
  readonly distributions: Float32Array;
  readonly encode: FeatureRows;
  readonly "load encoder": undefined;
  readonly embed: Float32Array[];
  readonly release: undefined;
}

/**
 * A small model keeps several cores busier with a trace on each than with all on one trace. So beside the thread that has
 * every core, there may be numbered workers, each with a share of the cores and its own weights and KV caches.
 */
export type Addressed<Message> = Message & { readonly worker?: number };

/** Each thread's replies come in the order of its requests. */
export type EngineReply = { readonly result: Results[keyof Results] } | { readonly error: PackedError };
