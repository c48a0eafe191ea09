import type { Chunk } from "../../engine/messages";
import type { Lens } from "../../lenses/lens";
import type { ActivationSource, Pace, ReadRequest } from "../source";
import type { VllmClient } from "./client";
import type { ServedModel } from "./handshake";
import { buildResidualsRequest, residualsSchema, unpackResiduals } from "./residuals";
import type { ServedPrecision } from "./wire";

/** The server batches what is in progress. */
const READS_AT_ONCE = 16;

/** What the readings that are in progress may take. Their replies take as much again, for a moment. */
const BYTES_UNDER_WAY = 128e6;

/** A reply is held whole at both ends, so the layers of a very long trace are asked for in several passes. */
const MOST_VALUES_IN_A_REPLY = 2 ** 28;

/** The residual stream from a vLLM server with the vllm-lens plugin. Each read is one request for a whole window. */
export class VllmSource implements ActivationSource {
  readonly kind = "vllm";
  readonly precision: ServedPrecision;
  readonly identity: string;
  readonly context: number;
  private readonly client: VllmClient;
  /** For each of the lens's hooks. */
  private readonly layers: readonly number[];
  private readonly width: number;

  constructor(
    private readonly served: ServedModel,
    { hook, otherHooks }: Lens,
  ) {
    this.precision = served.precision;
    this.identity = served.identity;
    // The server has to write one token, and counts it.
    this.context = served.context - 1;
    this.client = served.openClient();
    this.layers = [hook, ...otherHooks].map(({ blocks }) => blocks - 1);
    this.width = hook.width;
  }

  start(): Promise<Pace> {
    const tokensWanted = BYTES_UNDER_WAY / (4 * this.width * this.layers.length);
    return Promise.resolve({ chunkTokens: () => Infinity, batchTokens: () => 0, reads: READS_AT_ONCE, tokensWanted });
  }

  async read({ ids, from, signal }: ReadRequest): Promise<Chunk> {
    const { client, served, width, precision } = this;
    const rising = [...new Set(this.layers)].sort((a, b) => a - b);
    const atOnce = Math.max(1, Math.floor(MOST_VALUES_IN_A_REPLY / (ids.length * width)));
    const values: Float32Array[] = [];
    while (values.length < rising.length) {
      const layers = rising.slice(values.length, values.length + atOnce);
      const { activations } = await client.complete(
        buildResidualsRequest(served.id, ids, layers),
        residualsSchema,
        signal,
      );
      const expected = { ids, layers: layers.length, width, precision };
      values.push(...(await unpackResiduals(client, activations?.residual_stream, expected, from)));
    }
    return {
      start: from,
      tokens: ids.length - from,
      activations: this.layers.map((layer) => values[rising.indexOf(layer)]),
    };
  }

  dispose(): void {
    this.client.dispose();
  }
}
