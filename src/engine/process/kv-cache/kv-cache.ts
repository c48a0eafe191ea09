import type { InferenceSession, Tensor } from "onnxruntime-node";
import type { Network } from "../../../models/network";
import { CACHE_PARTS, pastName, presentName } from "../../graph/names";

/** The keys and values of one sequence, or of several of one length. graph/kv-cache.ts has their shapes. */
export interface KvCache {
  readonly batch: number;
  /** Only an empty past serves a batch of another size than the cache's own. */
  feeds(past: number, batch: number): Record<string, Tensor>;
  /** Takes in what a run gave for the tokens from `start` on, with room for so many tokens in all. */
  put(start: number, room: number, outputs: InferenceSession.ReturnType): void;
  /**
   * A new cache with the first tokens of some of this one's sequences. One may be taken several times.
   * This cache has to stay as it is until the new one has been put to.
   */
  select(sequences: readonly number[], tokens: number): KvCache;
  release(): void;
}

/** One block's keys, or its values. */
export interface Slot {
  readonly input: string;
  readonly output: string;
  readonly heads: number;
  readonly headDim: number;
}

export function listSlots({ blocks }: Network): Slot[] {
  return blocks.flatMap(({ attention: { keyValueHeads, headDim } }, block) =>
    CACHE_PARTS.map((part) => ({
      input: pastName(block, part),
      output: presentName(block, part),
      heads: keyValueHeads,
      headDim,
    })),
  );
}
