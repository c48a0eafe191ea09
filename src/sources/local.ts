import { CONVERSION } from "../engine/cached-weights";
import type { Placement } from "../engine/device-selector";
import type { Precision } from "../engine/devices";
import { Engine, type EngineOptions } from "../engine/engine";
import type { Chunk } from "../engine/messages";
import type { Lens } from "../lenses/lens";
import type { TaskContext } from "../store/progress";
import type { ActivationSource, Pace, ReadRequest, Urgency } from "./source";

/**
 * A chunk cannot be interrupted, so its size bounds the wait of whatever comes next. Larger ones are a little faster.
 * CUDA takes a whole trace where it can, as it keeps no KV cache between runs.
 */
const CHUNK_TOKENS: Record<"cpu" | "gpu" | "cuda", Record<Urgency, number>> = {
  cpu: { first: 48, background: 112, usual: 192 },
  gpu: { first: 128, background: 512, usual: 2048 },
  cuda: { first: Infinity, background: Infinity, usual: Infinity },
};

/** Streamed weights are read again for each chunk, so there it is large whoever waits. */
const STREAMED_TOKENS = 1024;

/** Beyond this a GPU gains nothing, and the host waits longer for something to work on. */
const MOST_BATCH_TOKENS = 4096;

/** Two are in the engine. The next is picked from the rest, which are many enough to have some of like length. */
const BATCHES_WAITING = 8;
const FEWEST_TOKENS_WAITING = 12_500;

/** A GPU is given a second run ahead, so that it does not wait while the host takes in a result. */
export function choosePace({ device, weights, mostTokens, workers }: Placement): Pace {
  const sizes = CHUNK_TOKENS[device === "cpu" || device === "cuda" ? device : "gpu"];
  const chunkTokens = (urgency: Urgency) =>
    Math.min(mostTokens, weights === "streamed" ? STREAMED_TOKENS : sizes[urgency]);
  const batchTokens = (urgency: Urgency) => Math.min(MOST_BATCH_TOKENS, chunkTokens(urgency));
  return {
    chunkTokens,
    batchTokens,
    reads: device === "cpu" ? 1 : 2,
    workers,
    tokensWanted: Math.max(FEWEST_TOKENS_WAITING, BATCHES_WAITING * batchTokens("usual")),
  };
}

/** The model and its SAE as one graph, in an engine on this machine. */
export class LocalSource implements ActivationSource {
  readonly kind = "local";

  private constructor(
    private readonly engine: Engine,
    /** It is `exact` where `fast` was asked for and cannot be had. */
    readonly precision: Precision,
    readonly identity: string,
    readonly context: number,
  ) {}

  static async open(lens: Lens, options: EngineOptions & TaskContext): Promise<LocalSource> {
    const engine = Engine.forLens(lens, options);
    // Devices agree, so they share readings. But a user who names a GPU wants that GPU's numbers, or its error.
    const device = options.device === "cpu" ? "auto" : options.device;
    const precision = await engine.settlePrecision(options.signal);
    const identity = precision === "fast" ? `${device}, conversion ${CONVERSION}` : device;
    return new LocalSource(engine, precision, identity, lens.model.context);
  }

  async start(): Promise<Pace> {
    return choosePace(await this.engine.start());
  }

  read({ signal, worker, ...advance }: ReadRequest): Promise<Chunk> {
    return this.engine.interruptibly(signal, () => this.engine.advance(advance, worker));
  }

  readTogether(
    sequences: readonly Int32Array[],
    { signal, worker }: Pick<ReadRequest, "signal" | "worker">,
  ): Promise<Chunk | undefined> {
    return this.engine.interruptibly(signal, () => this.engine.readTogether(sequences, worker));
  }

  dispose(): void {
    this.engine.dispose();
  }
}
