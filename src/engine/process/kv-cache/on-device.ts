import { type InferenceSession, Tensor } from "onnxruntime-node";
import { INPUT } from "../../graph/names";
import type { KvCache, Resumption, Run, Slot } from "./kv-cache";

/** Another cache's buffers, and which of their sequences are meant. */
interface Selection {
  readonly buffers: readonly Tensor[];
  readonly sequences: readonly number[];
}

/** Holds the buffers that the last run gave. Their values never come to the host. */
export class DeviceKvCache implements KvCache {
  readonly batch: number;
  private buffers: readonly Tensor[] = [];

  constructor(
    private readonly slots: readonly Slot[],
    private selection?: Selection,
  ) {
    this.batch = selection?.sequences.length ?? 1;
  }

  resume(shared: number): Resumption {
    return { start: shared, limit: Infinity };
  }

  feeds(past: number, batch: number): Record<string, Tensor> {
    const { buffers, sequences } = this.selection ?? { buffers: this.buffers, sequences: undefined };
    const pasts = this.slots.map(({ input, heads, headDim }, index): [string, Tensor] => [
      input,
      // The graph cuts this one token off.
      past > 0 ? buffers[index] : new Tensor(new Float32Array(heads * headDim), [1, heads, 1, headDim]),
    ]);
    const chosen = new Int32Array(batch).map((_, row) => (past > 0 ? (sequences?.[row] ?? row) : 0));
    return { ...Object.fromEntries(pasts), [INPUT.pastSequences]: new Tensor(chosen) };
  }

  put(_run: Run, outputs: InferenceSession.ReturnType): void {
    this.release();
    this.buffers = this.slots.map(({ output }) => outputs[output]);
  }

  select(sequences: readonly number[]): KvCache {
    return new DeviceKvCache(this.slots, { buffers: this.buffers, sequences });
  }

  release(): void {
    for (const buffer of this.buffers) buffer.dispose();
    [this.buffers, this.selection] = [[], undefined];
  }
}
