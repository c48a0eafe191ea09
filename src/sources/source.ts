/** Where a lens's activations come from. Everything above reads through this contract, and works with any source. */
import type { Precision } from "../engine/devices";
import type { Advance, Chunk } from "../engine/messages";
import { SOURCE_NAMES, type SourceKind } from "./capabilities";

/** The local engine's own, or else the type of the values that the source gives. */
export type SourcePrecision = Precision | "float32" | "float16" | "bfloat16";

/** `first` is the first chunk of a trace on screen, and `background` is batch work while someone is at the screen. */
export type Urgency = "first" | "background" | "usual";

/** How a source is best kept busy. None of it changes a number. */
export interface Pace {
  /** The most tokens of one trace in a read. */
  readonly chunkTokens: (urgency: Urgency) => number;
  /** The most tokens of several traces that are read together, padding included. */
  readonly batchTokens: (urgency: Urgency) => number;
  /** How many reads may be in progress at once. */
  readonly reads: number;
  /** Above 1 where batch work can also go to so many workers, which read side by side, each with its own KV cache. */
  readonly workers?: number;
  /** How many tokens are best kept waiting. */
  readonly tokensWanted: number;
}

/** Asks for the activations of one window's tokens from `from` on, at the lens's hooks. */
export interface ReadRequest extends Omit<Advance, "candidates" | "hooks"> {
  readonly signal?: AbortSignal;
  readonly worker?: number;
}

export interface ActivationSource {
  readonly kind: SourceKind;
  readonly precision: SourcePrecision;
  /**
   * With the precision and the lens's fingerprint, it identifies all that decides the numbers. Caches are keyed by the
   * three.
   */
  readonly identity: string;
  /** The most tokens in a window. */
  readonly context: number;
  /** Gets ready, if it is not. It is called before each read, and never where the cache has the reading. */
  start(): Promise<Pace>;
  /**
   * A chunk may start before `from`, and may end early: the caller then asks again. All its values are finite, and it has
   * features where the lens has an SAE. What fails for this trace alone is a `TraceError`.
   */
  read(request: ReadRequest): Promise<Chunk>;
  /**
   * For a source that continues from a KV cache: whole sequences in one pass, which leaves that cache alone. The chunk has
   * each in turn, padded to the longest. Undefined where they have to be read one by one.
   */
  readonly readTogether?: (
    sequences: readonly Int32Array[],
    options: Pick<ReadRequest, "signal" | "worker">,
  ) => Promise<Chunk | undefined>;
  dispose(): void;
}

export type SourceFacts = Pick<ActivationSource, "kind" | "precision">;

export interface SourceStamp {
  readonly source?: SourceKind;
  readonly precision?: SourcePrecision;
}

/** For a result's JSON. Here and in its notes, the local engine and `exact` are left out as the defaults. */
export function stampSource({ kind, precision }: SourceFacts): SourceStamp {
  return { ...(kind !== "local" && { source: kind }), ...(precision !== "exact" && { precision }) };
}

export const FAST_NOTE = "Read at fast precision, whose activations are within a few percent of exact ones.";

export function noteSource({ kind, precision }: SourceFacts): string[] {
  if (kind !== "local") return [`Read from ${SOURCE_NAMES[kind]}, in ${precision}.`];
  return precision === "fast" ? [FAST_NOTE] : [];
}
