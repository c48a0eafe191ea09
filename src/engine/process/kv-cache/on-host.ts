import { type InferenceSession, Tensor } from "onnxruntime-node";
import type { KvCache, Resumption, Run, Slot } from "./kv-cache";

export class HostKvCache implements KvCache {
  /** @param stores Each slot's rows. */
  constructor(
    private readonly slots: readonly Slot[],
    readonly batch = 1,
    private stores: Float32Array[] = slots.map(() => new Float32Array()),
  ) {}

  resume(shared: number): Resumption {
    return { start: shared, limit: Infinity };
  }

  feeds(past: number, batch: number): Record<string, Tensor> {
    return Object.fromEntries(
      this.slots.map(({ input, heads, headDim }, index) => [
        input,
        new Tensor(this.stores[index].subarray(0, past * batch * heads * headDim), [past, batch * heads, headDim]),
      ]),
    );
  }

  put({ start, room }: Run, outputs: InferenceSession.ReturnType): void {
    this.slots.forEach(({ output, heads, headDim }, index) => {
      const width = this.batch * heads * headDim;
      if (this.stores[index].length < room * width) {
        const grown = new Float32Array(withMargin(room) * width);
        grown.set(this.stores[index].subarray(0, start * width));
        this.stores[index] = grown;
      }
      this.stores[index].set(outputs[output].data as Float32Array, start * width);
    });
  }

  select(sequences: readonly number[], tokens: number): KvCache {
    const stores = this.slots.map(({ heads, headDim }, index) => {
      const width = heads * headDim;
      const chosen = new Float32Array(withMargin(tokens + 1) * sequences.length * width);
      for (let token = 0; token < tokens; token++) {
        sequences.forEach((sequence, row) => {
          const from = (token * this.batch + sequence) * width;
          chosen.set(this.stores[index].subarray(from, from + width), (token * sequences.length + row) * width);
        });
      }
      return chosen;
    });
    return new HostKvCache(this.slots, sequences.length, stores);
  }

  release(): void {
    this.stores = [];
  }
}

/** With a margin, text that is being typed or generated does not move the cache at each token. */
function withMargin(tokens: number): number {
  return Math.ceil(tokens * 1.125);
}
