/** A transformer as the engine needs to know it. Each architecture translates its config into these terms. */

/** A tensor that the checkpoint must hold. */
export interface Weight {
  /** Without what `baseName` takes off. */
  readonly name: string;
  readonly shape: readonly number[];
  /** Set where the checkpoint holds the transpose, as GPT-2's does. */
  readonly isStoredTransposed?: boolean;
  /** The tensor that is taken where the checkpoint has none of this name. */
  readonly fallback?: string;
}

export interface Linear {
  /** [outputs, inputs] */
  readonly weight: Weight;
  readonly bias?: Weight;
}

export interface Norm {
  /** `gemma` is RMS normalisation times 1 + weight. Only `layer` subtracts the mean, and has a bias. */
  readonly kind: "rms" | "gemma" | "layer";
  readonly weight: Weight;
  readonly bias?: Weight;
  readonly epsilon: number;
}

export interface Rotary {
  /** Blocks with the same name and as many pairs have the same rotation. */
  readonly name: string;
  /** Radians a position, one for each rotated pair of a head's elements. */
  readonly frequencies: readonly number[];
  /** What the rotated elements are multiplied by, as in YaRN. */
  readonly amplitude?: number;
}

export interface Attention {
  /** Their outputs, side by side, are the queries, keys and values. */
  readonly projections: readonly Linear[];
  /** Set where those outputs go head by head instead, each with its query, key and value. */
  readonly isInterleaved?: boolean;
  /** Set where each head's query is followed by as many gates, whose sigmoids multiply the head's output. */
  readonly isGated?: boolean;
  /** Set where one projection gives both the keys and the values. */
  readonly areKeysValues?: boolean;
  /** The earlier block whose KV cache this one shares. It then projects only queries. */
  readonly kvBlock?: number;
  readonly output: Linear;
  readonly heads: number;
  readonly keyValueHeads: number;
  readonly headDim: number;
  /** Each of these is over one head, or where its weight is wider than that, over all of them. */
  readonly queryNorm?: Norm;
  readonly keyNorm?: Norm;
  /** Set where each head of the values gets RMS normalisation with no weight. */
  readonly valueNormEpsilon?: number;
  readonly rotary?: Rotary;
  /** What the scores are multiplied by. */
  readonly scale: number;
  readonly softCap?: number;
  /** The sliding window: how many tokens a token attends to, itself included. */
  readonly window?: number;
}

/**
 * Gated DeltaNet. In place of a KV cache, each head keeps a [keyDim, headDim] state, which each token decays and
 * corrects.
 */
export interface LinearAttention {
  /** They give the queries, keys and values; the gates of the output; each head's strength of update; and its step of decay. */
  readonly projections: readonly Linear[];
  /** [channels, 1, tokens seen], over each channel of the queries, keys and values. The nonlinearity follows it. */
  readonly convolution: Weight;
  readonly nonlinearity: Nonlinearity;
  /** [heads], each of them. A token multiplies the state by exp(−exp(logDecayRate) · softplus(step + stepBias)). */
  readonly stepBias: Weight;
  readonly logDecayRate: Weight;
  readonly headNorm: Norm;
  readonly output: Linear;
  /** Of the values. Several may share one head of queries and keys. */
  readonly heads: number;
  readonly headDim: number;
  readonly keyHeads: number;
  readonly keyDim: number;
}

export type Nonlinearity = "silu" | "gelu" | "gelu-tanh" | "relu";

export interface Mlp {
  /** Where there is one, the nonlinearity is on it, and the result multiplies `up`. */
  readonly gate?: Linear;
  readonly up: Linear;
  readonly down: Linear;
  readonly nonlinearity: Nonlinearity;
}

/** Gemma 4's second embedding, which gives each block an input of its own for each token. */
export interface LayerEmbedding {
  /** [vocabulary, blocks × width] */
  readonly table: Weight;
  /** From the first embedding. It is normalised, and mixed with the table's row. */
  readonly projection: Linear;
  readonly norm: Norm;
  readonly width: number;
}

/** After its MLP, a block adds norm(output(nonlinearity(gate(residual)) · its input from the layer embedding)). */
export interface LayerInput {
  /** Which of the layer embedding's inputs is this block's. */
  readonly index: number;
  readonly gate: Linear;
  readonly nonlinearity: Nonlinearity;
  readonly output: Linear;
  readonly norm: Norm;
}

export interface Block {
  readonly attentionNorm?: Norm;
  readonly attention: Attention | LinearAttention;
  readonly attentionOutputNorm?: Norm;
  readonly mlpNorm?: Norm;
  readonly mlp: Mlp;
  readonly mlpOutputNorm?: Norm;
  /** Set where the MLP reads the block's input, and not the residual after attention. */
  readonly isParallel?: boolean;
  readonly layerInput?: LayerInput;
  /** [1], what the whole residual is multiplied by at the block's end. */
  readonly outputScale?: Weight;
}

/** Turns what the final norm gives into a logit for each token. */
export interface Head {
  /** [vocabulary, width]. In a model that ties the two, this is the embedding itself. */
  readonly unembedding: Weight;
  /** The logits are then cap · tanh(logit / cap). */
  readonly softCap?: number;
}

export interface Network {
  readonly width: number;
  /** The most tokens that the model reads at once. */
  readonly context: number;
  /** [vocabulary, width] */
  readonly embedding: Weight;
  readonly embeddingScale?: number;
  /** [context, width] */
  readonly positions?: Weight;
  readonly layerEmbedding?: LayerEmbedding;
  readonly blocks: readonly Block[];
  readonly finalNorm?: Norm;
  readonly head?: Head;
  /** Modules that a checkpoint or an adapter may hold, and that never run. */
  readonly unusedModules?: readonly string[];
}

export function isLinear(attention: Block["attention"]): attention is LinearAttention {
  return "convolution" in attention;
}

/** The attention of each block in which it is not linear. */
export function listAttentions({ blocks }: Network): Attention[] {
  return blocks.flatMap(({ attention }) => (isLinear(attention) ? [] : [attention]));
}

/** The head's matrix as it is run. It has a name of its own even where it is tied, as an adapter changes it apart from the embedding. */
export function getHeadMatrix({ unembedding }: Head): Weight {
  return { name: "lm_head.weight", shape: unembedding.shape, fallback: unembedding.name };
}

/** Every weight in a network or in a part of one. */
export function listWeights(part: unknown): Weight[] {
  if (typeof part !== "object" || part === null) return [];
  return "name" in part && "shape" in part ? [part as Weight] : Object.values(part).flatMap(listWeights);
}

/** A module's path below the base model. What comes before it depends on the class that saved the checkpoint. */
export function baseName(path: string): string {
  return path.replace(/^((model|language_model|transformer|gpt_neox)\.)+/, "");
}

/** The name that a layer's bias has, or would have: an adapter can give one to a layer that had none. */
export function getBiasName({ name }: Weight): string {
  return name.replace(/weight$/, "bias");
}
