import { scramble } from "./hash";

/** The golden ratio's share of 2³², which visits every state before it repeats one. */
const STEP = 0x9e3779b9;

/** Seeded random numbers, so that results are reproducible. This is SplitMix on 32 bits. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = scramble(seed);
  }

  /** From 0 up to, but not including, 1. */
  next(): number {
    this.state = (this.state + STEP) | 0;
    return scramble(this.state) / 2 ** 32;
  }

  below(count: number): number {
    return Math.floor(this.next() * count);
  }

  /** Standard normal, by Box and Muller. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  shuffled<Item>(items: readonly Item[]): Item[] {
    const order = [...items];
    for (let last = order.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [order[last], order[other]] = [order[other], order[last]];
    }
    return order;
  }
}
