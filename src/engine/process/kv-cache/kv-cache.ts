import type { InferenceSession, Tensor } from "onnxruntime-node";
import { isLinear, type Network } from "../../../models/network";
import { getStateShapes } from "../../graph/linear-attention";
import { CACHE_PARTS, pastName, presentName, STATE_PARTS } from "../../graph/names";

/** The KV cache of one sequence, or of several of one length. graph/kv-cache.ts has their shapes. */
export interface KvCache {
  readonly batch: number;
  /** For a sequence that shares a prefix with this cache. */
  resume(shared: number): Resumption;
  /** Only an empty past serves a batch of another size than the cache's own. */
  feeds(past: number, batch: number): Record<string, Tensor>;
  /** Takes in what a run gave, in place of all that it held from the run's start on. */
  put(run: Run, outputs: InferenceSession.ReturnType): void;
  /**
   * A new cache with the first tokens of some of this one's sequences. One may be taken several times.
   * This cache has to stay as it is until the new one has had `put` called on it.
   */
  select(sequences: readonly number[], tokens: number): KvCache;
  release(): void;
}

/** Where the next run has to start, and the position that it should not go past. */
export interface Resumption {
  readonly start: number;
  readonly limit: number;
}

/** The tokens from `start` up to `end`, of a sequence that will need room for `room`. */
export interface Run {
  readonly start: number;
  readonly end: number;
  readonly room: number;
}

/** One block's keys, or its values. */
export interface Slot {
  readonly input: string;
  readonly output: string;
  readonly heads: number;
  readonly headDim: number;
}

/** A part of one block's recurrent state. */
export interface StateSlot {
  readonly input: string;
  readonly output: string;
  /** For one sequence. */
  readonly shape: readonly number[];
}

export function listSlots({ blocks }: Network): Slot[] {
  return blocks.flatMap(({ attention }, block) =>
    isLinear(attention) || attention.kvBlock !== undefined
      ? []
      : CACHE_PARTS.map((part) => ({
          input: pastName(block, part),
          output: presentName(block, part),
          heads: attention.keyValueHeads,
          headDim: attention.headDim,
        })),
  );
}

export function listStateSlots({ blocks }: Network): StateSlot[] {
  return blocks.flatMap(({ attention }, block) =>
    isLinear(attention)
      ? STATE_PARTS.map((part) => ({
          input: pastName(block, part),
          output: presentName(block, part),
          shape: getStateShapes(attention)[part],
        }))
      : [],
  );
}
