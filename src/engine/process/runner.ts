import { type InferenceSession, Tensor } from "onnxruntime-node";
import type { SaeNetwork } from "../../sae/sae";
import { areFinite } from "../../stats/vector";
import { EngineDied, TraceError } from "../../store/errors";
import { commonPrefixLength } from "../../store/prefix";
import { activationsName, INPUT, OUTPUT, saeOutputNames, steeringName } from "../graph/names";
import { buildHead, buildStages } from "../graph/stages";
import type { Advance, Backend, Caller, Chunk, Drawn, FeatureRows, Priority, Plan, Step } from "../messages";
import { countBlocks, listSteeredHooks } from "../plan";
import { collectFeatures } from "./feature-rows";
import { Head, NOT_FINITE } from "./head";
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
  /** Set where no run will need this one's KV cache. */
  readonly dropsPresent?: boolean;
}

/** What is held for one caller between its requests. */
interface CallerState {
  /** The sequence that was last read at each priority. Its cache serves any sequence with the same prefix. */
  readonly sequences: Record<Priority, { readonly cache: KvCache; ids: Int32Array }>;
  /** The replies that are being written, and how many tokens each has read, with the prompt's. */
  replies?: { readonly cache: KvCache; readonly past: number };
}

/** Runs a plan's graph, one chunk at a time. */
export class Runner {
  private readonly callers = new Map<number, CallerState>();
  private readonly positions: Positions;

  private constructor(
    private readonly plan: Plan,
    private readonly backend: Backend,
    private readonly stages: readonly { readonly from: number; readonly run: Stage }[],
    private readonly head?: Head,
  ) {
    this.positions = new Positions(plan.network);
  }

  static async load(plan: Plan, backend: Backend, open = openStage): Promise<Runner> {
    const [models, head] = [buildStages(plan, backend), buildHead(plan, backend)];
    // An SAE alone shares the cores with the process that hands it its activations.
    const takesTurns = !!head || models.length > 1 || !!plan.isSaeOnly;
    const stages = await Promise.all(
      models.map(async (model) => ({ from: model.from, run: await open(model, backend, takesTurns) })),
    );
    return new Runner(plan, backend, stages, head && new Head(plan, backend, await openStage(head, backend, true)));
  }

  async advance({ priority, ids, from, maxTokens, candidates, hooks }: Advance, caller: Caller): Promise<Chunk> {
    const held = this.getState(caller).sequences[priority];
    const { start, limit } = held.cache.resume(Math.min(from, commonPrefixLength(held.ids, ids)));
    const end = Math.min(ids.length, start + maxTokens, limit);
    const outputs = await this.run({ chunks: [ids.subarray(start, end)], start, cache: held.cache }, caller);
    held.cache.put({ start, end, room: ids.length }, outputs);
    held.ids = ids.slice(0, end);
    const chunk = this.buildChunk(outputs, caller, { start, tokens: end - start }, hooks);
    if (!candidates) return chunk;
    const logprobs = await this.mapLogits(outputs, from - start, (logits, row) =>
      computeLogprobs(logits, candidates[row]),
    );
    return { ...chunk, logprobs };
  }

  async step({ prefix, replies, ...drawing }: Step, caller: Caller): Promise<Drawn[]> {
    const state = this.getState(caller);
    const { batch } = state.sequences;
    const before = prefix ? { cache: batch.cache, past: prefix.length } : state.replies;
    if (!before || (prefix && commonPrefixLength(batch.ids, prefix) < prefix.length))
      throw new EngineDied("The engine stopped while it was writing a reply. Ask again.");
    const { past } = before;
    const rows = replies.map(({ previous }) => previous);
    const goOnAsTheyAre = !prefix && rows.length === before.cache.batch && rows.every((row, at) => row === at);
    const cache = goOnAsTheyAre ? before.cache : before.cache.select(rows, past);
    const chunks = replies.map(({ id }) => Int32Array.of(id));
    const steerings = replies.map(({ steering }) => steering);
    const outputs = await this.run({ chunks, start: past, cache, steerings }, caller);
    cache.put({ start: past, end: past + 1, room: past + 1 }, outputs);
    if (!goOnAsTheyAre) state.replies?.cache.release();
    state.replies = { cache, past: past + 1 };
    return this.mapLogits(outputs, 0, (logits, row) => {
      const id = drawToken(logits, drawing, replies[row].seed);
      return { id, logit: logits[id] };
    });
  }

  async readTogether(sequences: readonly Int32Array[], caller: Caller): Promise<Chunk> {
    const longest = Math.max(...sequences.map(({ length }) => length));
    const { cache } = this.getState(caller).sequences.batch;
    const outputs = await this.run({ chunks: sequences, start: 0, cache, dropsPresent: true }, caller);
    return this.buildChunk(outputs, caller, { start: 0, tokens: sequences.length * longest });
  }

  async encode(activations: Float32Array): Promise<FeatureRows> {
    const { network, readouts } = this.plan;
    const [{ sae }] = readouts;
    if (!sae) throw new Error("The plan has no SAE.");
    const tokens = activations.length / network.width;
    const feeds = { [INPUT.residual]: new Tensor(activations, [1, tokens, network.width]) };
    return collectFinite(await this.stages[0].run(() => feeds), 0, tokens, sae.network);
  }

  requireHead(): Head {
    if (!this.head) throw new Error("The model was loaded without its head.");
    return this.head;
  }

  release(id: number): void {
    const { sequences, replies } = this.callers.get(id) ?? {};
    for (const held of [sequences?.screen, sequences?.batch, replies]) held?.cache.release();
    this.callers.delete(id);
  }

  private getState({ id, readout }: Caller): CallerState {
    const known = this.callers.get(id);
    if (known) return known;
    const { network, readouts } = this.plan;
    const own = { ...network, blocks: network.blocks.slice(0, countBlocks(readouts[readout], network)) };
    const openSequence = () => ({ cache: createCache(own, this.backend.device), ids: new Int32Array() });
    const state = { sequences: { screen: openSequence(), batch: openSequence() } };
    this.callers.set(id, state);
    return state;
  }

  private buildChunk(
    outputs: Outputs,
    { readout }: Caller,
    { start, tokens }: Pick<Chunk, "start" | "tokens">,
    wanted?: Advance["hooks"],
  ): Chunk {
    const { hooks, sae } = this.plan.readouts[readout];
    const activations = (wanted?.map((at) => hooks[at]) ?? hooks).map(
      (hook) => outputs[activationsName(hook)].data as Float32Array,
    );
    if (!activations.every(areFinite)) throw new TraceError(NOT_FINITE);
    return { start, tokens, activations, features: sae && collectFinite(outputs, readout, tokens, sae.network) };
  }

  /** Runs the head on a run's rows from `first` on. `use` is given them numbered from 0. */
  private mapLogits<Result>(
    outputs: Outputs,
    first: number,
    use: (logits: Float32Array, row: number) => Result,
  ): Promise<Result[]> {
    const normalised = (outputs[OUTPUT.final].data as Float32Array).subarray(first * this.plan.network.width);
    return this.requireHead().mapLogits(normalised, use);
  }

  private async run({ chunks, start, cache, steerings = [], dropsPresent }: Pass, caller: Caller): Promise<Outputs> {
    const [batch, tokens] = [chunks.length, Math.max(...chunks.map(({ length }) => length))];
    const feeds = {
      [INPUT.ids]: new Tensor(stack(new Int32Array(batch * tokens), chunks, tokens), [batch, tokens]),
      ...cache.feeds(start, batch),
    };
    const readout = this.plan.readouts[caller.readout];
    for (const hook of listSteeredHooks(this.plan)) {
      const own = hook.name === readout.hooks[0].name ? steerings : [];
      const added = stack(new Float32Array(batch * hook.width), own, hook.width);
      Object.assign(feeds, { [steeringName(hook)]: new Tensor(added, [batch, 1, hook.width]) });
    }
    const blocks = countBlocks(readout, this.plan.network);
    let outputs: Outputs = {};
    for (const stage of this.stages.filter(({ from }) => from === 0 || from < blocks)) {
      const fresh = await stage.run(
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

function collectFinite(outputs: Outputs, readout: number, tokens: number, { features }: SaeNetwork): FeatureRows {
  const rows = collectFeatures(outputs, saeOutputNames(readout), tokens, features);
  if (!areFinite(rows.squaredErrors))
    throw new TraceError("The SAE gave a value that is not finite. Check its weights.");
  return rows;
}
