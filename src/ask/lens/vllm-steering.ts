/**
 * Steering through vllm-lens. Its 1.3.0 counts positions from the start of each forward pass, not of the sequence, and
 * so steers no token that it decodes, and the wrong ones in a prompt that is read in chunks. A steered reply is therefore
 * written a token at a time, each from a fresh prompt, and what the server did is checked against an unsteered reading.
 */
import type { Hook } from "../../models/hook";
import { packTensor } from "../../sources/vllm/wire";
import { range } from "../../stats/summary";
import { dot } from "../../stats/vector";

/** A steering vector whose norm is below this fraction of the activations' cannot be distinguished from rounding error. */
const SMALLEST_CHECKED = 0.01;

/** One reply's steering: from `first`, the prompt's last position, on. */
export class ServedSteering {
  /** What the hook held at steered positions, each in the request that it was taken from. */
  private readonly seen: { readonly position: number; readonly row: Float32Array }[] = [];

  constructor(
    private readonly vector: Float32Array,
    private readonly hook: Hook,
    private readonly first: number,
  ) {}

  /** For `apply_steering_vectors`. @param tokens The length of the request's prompt. */
  describe(tokens: number): string {
    const { vector, hook, first } = this;
    const positions = range(tokens - first).map((at) => first + at);
    const rows = new Float32Array(positions.length * hook.width);
    positions.forEach((_, at) => rows.set(vector, at * hook.width));
    const activations = packTensor(rows, [1, positions.length, hook.width]);
    return JSON.stringify([{ activations, layer_indices: [hook.blocks - 1], position_indices: positions }]);
  }

  /** A pass that was cut anywhere misses the first steered position or the last. @param steered From `first` on. */
  note(steered: Float32Array): void {
    const { width } = this.hook;
    for (const at of new Set([0, steered.length / width - 1]))
      this.seen.push({ position: at, row: steered.slice(at * width, (at + 1) * width) });
  }

  /** @param plain The same tokens from `first` on, unsteered. */
  wasApplied(plain: Float32Array): boolean {
    const {
      vector,
      hook: { width },
    } = this;
    const squared = dot(vector, vector);
    return this.seen.every(({ position, row }) => {
      const before = plain.subarray(position * width, (position + 1) * width);
      if (squared <= SMALLEST_CHECKED ** 2 * dot(before, before)) return true;
      return Math.abs((dot(row, vector) - dot(before, vector)) / squared - 1) < 0.5;
    });
  }
}
