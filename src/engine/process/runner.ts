import { type InferenceSession, Tensor } from "onnxruntime-node";
import { EngineDied, TraceError } from "../../store/errors";
import { commonPrefixLength } from "../../store/prefix";
import { activationsName, INPUT, OUTPUT } from "../graph/names";
import { buildHead, buildStages } from "../graph/stages";
import type { Advance, Backend, Chunk, Drawn, Priority, Plan, Step } from "../messages";
import { collectFeatures } from "./feature-rows";
import { createCache } from "./kv-cache/create";
import type { KvCache } from "./kv-cache/kv-cache";
import { drawToken, computeLogprobs } from "./logits";
import { Positions } from "./positions";
import { openStage, type Stage } from "./stage";

type Outputs = InferenceSession.ReturnType;

/** What one run is given. */
interface Pass {
  /** Each sequence's tokens from `start` on. One that ends early is padded, which changes nothing before the padding. */
  readonly chunks: readonly Int32Array[];
  readonly start: number;
  readonly cache: KvCache;
  readonly steerings?: readonly (Float32Array | undefined)[];
  /** Set where no run will go on from this one. */
  readonly dropsPresent?: boolean;
}

/** The head's output is held for no more rows than this at once, as each has a value for every token of the vocabulary. */
const MOST_HEAD_ROWS = 32;

const NOT_FINITE = "The model gave a value that is not finite. Check its weights.";

/** Runs a lens's graph, one chunk at a time. */
export class Runner {
  /** The sequence that each lane read last. Its cache serves any sequence that starts in the same way. */
  private readonly byPriority: Record<Priority, { readonly cache: KvCache; ids: Int32Array }>;
  private readonly positions: Positions;
  /** The replies that are being written, and how many tokens each has read, with the prompt's. */
  private replies?: { readonly cache: KvCache; readonly past: number };

  private constructor(
    private readonly plan: Plan,
    { device }: Backend,
    private readonly stages: readonly Stage[],
    private readonly head?: Stage,
  ) {
    const openSequence = () => ({ cache: createCache(plan.network, device), ids: new Int32Array() });
    this.byPriority = { screen: openSequence(), batch: openSequence() };
    this.positions = new Positions(plan.network);
  }

  static async load(plan: Plan, backend: Backend): Promise<Runner> {
    const head = buildHead(plan, backend);
    const stages = await Promise.all(buildStages(plan, backend).map((model) => openStage(model, backend, !!head)));
    return new Runner(plan, backend, stages, head && (await openStage(head, backend, true)));
  }

  async advance({ priority, ids, from, maxTokens, candidates }: Advance): Promise<Chunk> {
    const held = this.byPriority[priority];
    const { start, limit } = held.cache.resume(Math.min(from, commonPrefixLength(held.ids, ids)));
    const end = Math.min(ids.length, start + maxTokens, limit);
    const outputs = await this.run({ chunks: [ids.subarray(start, end)], start, cache: held.cache });
    held.cache.put({ start, end, room: ids.length }, outputs);
    held.ids = ids.slice(0, end);
    const chunk = this.buildChunk(outputs, start, end - start);
    if (!candidates) return chunk;
    const logprobs = await this.mapLogits(outputs, from - start, (logits, row) =>
      computeLogprobs(logits, candidates[row]),
    );
    return { ...chunk, logprobs };
  }

  async step({ prefix, replies, ...drawing }: Step): Promise<Drawn[]> {
    const { batch } = this.byPriority;
    const before = prefix ? { cache: batch.cache, past: prefix.length } : this.replies;
    if (!before || (prefix && commonPrefixLength(batch.ids, prefix) < prefix.length))
      throw new EngineDied("The engine stopped while it was writing a reply. Ask again.");
    const { past } = before;
    const rows = replies.map(({ previous }) => previous);
    const goOnAsTheyAre = !prefix && rows.length === before.cache.batch && rows.every((row, at) => row === at);
    const cache = goOnAsTheyAre ? before.cache : before.cache.select(rows, past);
    const chunks = replies.map(({ id }) => Int32Array.of(id));
    const steerings = replies.map(({ steering }) => steering);
    const outputs = await this.run({ chunks, start: past, cache, steerings });
    cache.put({ start: past, end: past + 1, room: past + 1 }, outputs);
    if (!goOnAsTheyAre) this.replies?.cache.release();
    this.replies = { cache, past: past + 1 };
    return this.mapLogits(outputs, 0, (logits, row) => {
      const id = drawToken(logits, drawing, replies[row].seed);
      return { id, logit: logits[id] };
    });
  }

  async readTogether(sequences: readonly Int32Array[]): Promise<Chunk> {
    const longest = Math.max(...sequences.map(({ length }) => length));
    const outputs = await this.run({
      chunks: sequences,
      start: 0,
      cache: this.byPriority.batch.cache,
      dropsPresent: true,
    });
    return this.buildChunk(outputs, 0, sequences.length * longest);
  }

  private buildChunk(outputs: Outputs, start: number, tokens: number): Chunk {
    const activations = this.plan.hooks.map((_, index) => outputs[activationsName(index)].data as Float32Array);
    const features = this.plan.sae && collectFeatures(outputs, tokens, this.plan.sae.network.features);
    if (!activations.every(isFinite)) throw new TraceError(NOT_FINITE);
    if (features && !isFinite(features.squaredErrors))
      throw new TraceError("The SAE gave a value that is not finite. Check its weights.");
    return { start, tokens, activations, features };
  }

  /** Runs the head on a run's rows from `first` on. `use` is given them numbered from 0. */
  private async mapLogits<Result>(
    outputs: Outputs,
    first: number,
    use: (logits: Float32Array, row: number) => Result,
  ): Promise<Result[]> {
    if (!this.head) throw new Error("The model was loaded without its head.");
    const { width, embedding } = this.plan.network;
    const [vocabulary] = embedding.shape;
    const all = (outputs[OUTPUT.final].data as Float32Array).subarray(first * width);
    const results: Result[] = [];
    for (let at = 0; at < all.length; at += MOST_HEAD_ROWS * width) {
      const rows = all.subarray(at, at + MOST_HEAD_ROWS * width);
      const feeds = { [INPUT.headRows]: new Tensor(rows, [1, rows.length / width, width]) };
      const logits = (await this.head(() => feeds))[OUTPUT.logits].data as Float32Array;
      if (!isFinite(logits)) throw new TraceError(NOT_FINITE);
      for (let from = 0; from < logits.length; from += vocabulary)
        results.push(use(logits.subarray(from, from + vocabulary), results.length));
    }
    return results;
  }

  private async run({ chunks, start, cache, steerings = [], dropsPresent }: Pass): Promise<Outputs> {
    const [batch, tokens] = [chunks.length, Math.max(...chunks.map(({ length }) => length))];
    const feeds = {
      [INPUT.ids]: new Tensor(stack(new Int32Array(batch * tokens), chunks, tokens), [batch, tokens]),
      ...cache.feeds(start, batch),
    };
    if (this.head) {
      const [{ width }] = this.plan.hooks;
      const added = stack(new Float32Array(batch * width), steerings, width);
      Object.assign(feeds, { [INPUT.steering]: new Tensor(added, [batch, 1, width]) });
    }
    let outputs: Outputs = {};
    for (const stage of this.stages) {
      const fresh = await stage(
        (wanted) => ({
          ...outputs,
          ...feeds,
          ...this.positions.feeds(wanted, start, start + tokens, batch),
          [INPUT.residual]: outputs[OUTPUT.residual],
        }),
        dropsPresent,
      );
      outputs = { ...outputs, ...fresh };
    }
    return outputs;
  }
}

function stack<Rows extends Int32Array | Float32Array>(
  zeros: Rows,
  rows: readonly (Rows | undefined)[],
  width: number,
): Rows {
  rows.forEach((row, index) => row && zeros.set(row, index * width));
  return zeros;
}

/** A NaN or an infinity carries through to the sum, which as a double cannot overflow otherwise. */
function isFinite(values: Float32Array): boolean {
  let sum = 0;
  for (let index = 0, count = values.length; index < count; index++) sum += values[index];
  return Number.isFinite(sum);
}
