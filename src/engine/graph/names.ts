/**
 * The graph's inputs and outputs. `tokens` are those of one chunk, `past` those before it, and `total` both.
 * `batch` is 1, but for short sequences that are read together, and replies that are written together.
 */
import type { Hook } from "../../models/hook";
import type { Rotary } from "../../models/network";

export const INPUT = {
  /** [batch, tokens], each of them. */
  ids: "ids",
  positions: "positions",
  /** [batch, tokens, width], for a stage that does not start at the embedding. */
  residual: "residual_in",
  /** [batch] */
  lastPosition: "last_position",
  /** [batch], for a KV cache on the device, or recurrent states: which of its sequences each of these goes on from. */
  pastSequences: "past_sequences",
  /** [total], the numbers from 0 on, of which masks are made. */
  keyPositions: "key_positions",
  /** [1], each of them. */
  pastLength: "past_length",
  totalLength: "total_length",
  /** [1, rows, width], for the head, and for what runs just before and after it. */
  headRows: "head_rows",
} as const;

export const OUTPUT = {
  /** [batch, tokens, width], for the next stage. */
  residual: "residual_out",
  /** [batch, tokens, width], after the final norm of a model with its head. */
  final: "final",
  /** [1, rows, vocabulary], each of them. */
  logits: "logits",
  logprobs: "logprobs",
} as const;

/** [batch, tokens, width] at a hook. */
export const activationsName = ({ name }: Hook) => `activations_${name}`;

/** [batch, 1, width], added at a hook where a readout is steered. */
export const steeringName = ({ name }: Hook) => `steering_${name}`;

/** The outputs of one readout's SAE. */
export const saeOutputNames = (readout: number) => ({
  /** [batch, tokens, k] where k features are chosen; else a list of those that are not zero. */
  values: `feature_values_${readout}`,
  /** [batch, tokens, k], beside the former. */
  indices: `feature_indices_${readout}`,
  /** Beside the latter: where each lies in [batch, tokens, features], in ascending order. */
  places: `feature_places_${readout}`,
  /** [batch, tokens, 1] */
  squaredErrors: `squared_errors_${readout}`,
});
export type SaeOutputNames = ReturnType<typeof saeOutputNames>;

export const WAVES = ["cos", "sin"] as const;
type Wave = (typeof WAVES)[number];

/** [total, pairs], for rotation inside the fused kernel. */
export const tableName = ({ name, frequencies }: Rotary, wave: Wave) => `${wave}_${name}_${frequencies.length}`;

/** [tokens, 1, pairs], for rotation outside it. */
export const chunkTableName = (rotary: Rotary, wave: Wave) => `chunk_${tableName(rotary, wave)}`;

export const CACHE_PARTS = ["keys", "values"] as const;
export type CachePart = (typeof CACHE_PARTS)[number];

/** The recurrent state that linear attention keeps in place of a KV cache. */
export const STATE_PARTS = ["convolution", "recurrence"] as const;
export type StatePart = (typeof STATE_PARTS)[number];

/** [batch, tokens, key-value heads, head], before rotation, from a block whose keys and values later ones take. */
export const sharedName = (block: number, part: CachePart) => `shared_${part}_${block}`;

/** [batch, tokens, blocks, width], from the first stage to the later ones. */
export const LAYER_INPUTS = "layer_inputs";

/** The cache as it goes in and comes out. kv-cache.ts and linear-attention.ts have the shapes. */
export const pastName = (block: number, part: CachePart | StatePart) => `past_${part}_${block}`;
export const presentName = (block: number, part: CachePart | StatePart) => `${PRESENT}${part}_${block}`;

const PRESENT = "present_";
export const isPresentName = (name: string) => name.startsWith(PRESENT);

/** The parts of a `CachedMatrix`, in the order in which they are stored. */
export const MATRIX_PARTS = { exact: ["values"], fast: ["smoothing", "scales", "values"] } as const;

/** What the conversion of a product gives. `norms` is [tokens, 1], for its input. */
export const convertedName = (product: string, part: (typeof MATRIX_PARTS.fast)[number] | "norms") =>
  `converted_${part}_${product}`;

export function listConvertedProducts(outputs: readonly string[]): string[] {
  const prefix = convertedName("", "values");
  return outputs.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
}
