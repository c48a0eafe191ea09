import { type InferenceSession, Tensor } from "onnxruntime-node";
import { valueCount } from "../../../store/tensors/tensor";
import { INPUT } from "../../graph/names";
import type { KvCache, Resumption, Run, StateSlot } from "./kv-cache";

/** Every slot's state after so many tokens, on the host or the device. */
interface Snapshot {
  readonly position: number;
  readonly states: readonly Tensor[];
}

/** One of Qwen3.5 9B takes 53 MB. */
const MOST_SNAPSHOTS = 8;

/**
 * A KV cache, and beside it the states of linear attention. A state cannot be truncated as a KV cache can, so those
 * after some of the runs are kept, and a sequence that diverges from this one is read again from the last that it
 * shares.
 */
export class RecurrentCache implements KvCache {
  /** By ascending position. */
  private snapshots: Snapshot[] = [];
  /**
   * Where a sequence last diverged from the one before. The next is likely to diverge there too: after a shared prompt,
   * or where text is typed.
   */
  private fork = 0;

  /** @param origin For replies, which never go back: another cache's snapshot, and which of its sequences they go on from. */
  constructor(
    private readonly slots: readonly StateSlot[],
    private readonly kvCache: KvCache,
    private readonly origin?: { readonly snapshot?: Snapshot; readonly sequences: readonly number[] },
  ) {}

  get batch(): number {
    return this.kvCache.batch;
  }

  resume(shared: number): Resumption {
    if (shared < (this.snapshots.at(-1)?.position ?? 0)) this.fork = shared;
    const start = this.snapshots.findLast(({ position }) => position <= shared)?.position ?? 0;
    return { start, limit: start < this.fork ? this.fork : Infinity };
  }

  feeds(past: number, batch: number): Record<string, Tensor> {
    const borrowed = this.snapshots.length === 0 ? this.origin : undefined;
    const snapshot = borrowed ? borrowed.snapshot : this.find(past);
    const states = this.slots.map(({ input, shape }, index): [string, Tensor] => [
      input,
      snapshot?.states[index] ?? new Tensor(new Float32Array(valueCount(shape)), [1, ...shape]),
    ]);
    const chosen = new Int32Array(batch).map((_, row) => (snapshot ? (borrowed?.sequences[row] ?? row) : 0));
    return {
      ...this.kvCache.feeds(past, batch),
      ...Object.fromEntries(states),
      [INPUT.pastSequences]: new Tensor(chosen),
    };
  }

  put(run: Run, outputs: InferenceSession.ReturnType): void {
    this.kvCache.put(run, outputs);
    this.drop(({ position }) => position > run.start || !!this.origin);
    this.snapshots.push({ position: run.end, states: this.slots.map(({ output }) => outputs[output]) });
    if (this.snapshots.length > MOST_SNAPSHOTS) this.thin(run.end);
  }

  select(sequences: readonly number[], tokens: number): KvCache {
    const origin = { snapshot: this.find(tokens), sequences };
    return new RecurrentCache(this.slots, this.kvCache.select(sequences, tokens), origin);
  }

  release(): void {
    this.kvCache.release();
    this.drop(() => true);
  }

  /** Undefined before the first token. */
  private find(tokens: number): Snapshot | undefined {
    const snapshot = this.snapshots.find(({ position }) => position === tokens);
    if (!snapshot && tokens > 0) throw new Error(`No state was kept after ${tokens} tokens.`);
    return snapshot;
  }

  /** Drops the snapshot that leaves the smallest gap for its distance from the end, so that they lie closest where edits are likeliest. */
  private thin(end: number): void {
    const positions = [0, ...this.snapshots.map(({ position }) => position)];
    const gaps = positions
      .slice(1, -1)
      .map((position, at) =>
        position === this.fork ? Infinity : (positions[at + 2] - positions[at]) / (end - positions[at]),
      );
    const spared = this.snapshots[gaps.indexOf(Math.min(...gaps))];
    this.drop((snapshot) => snapshot === spared);
  }

  private drop(isDropped: (snapshot: Snapshot) => boolean): void {
    for (const state of this.snapshots.filter(isDropped).flatMap(({ states }) => states)) state.dispose();
    this.snapshots = this.snapshots.filter((snapshot) => !isDropped(snapshot));
  }
}
