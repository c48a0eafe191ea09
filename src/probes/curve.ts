import type { Row } from "../readings/rows";
import type { TokenPosition } from "../store/units";
import { POOLS, adaptRow, tokenScore, WINDOW_TOKENS } from "./pooling";
import { computePercentile, type Probe } from "./probe";

export interface Point {
  readonly position: TokenPosition;
  readonly turn: number;
  /** The score of the trace cut after this token. */
  readonly value: number;
  /** What the token adds: its own score, or under max pooling the curve's step. */
  readonly contribution: number;
}

/** A probe's accumulation curve, with a point for each scored token so far. */
export class Curve {
  private readonly list: Point[] = [];
  private readonly byPosition = new Map<number, Point>();
  private readonly pool;

  constructor(readonly probe: Probe) {
    this.pool = POOLS[probe.pooling](probe);
  }

  add(position: TokenPosition, row: Row, turn: number): void {
    const input = adaptRow(this.probe, row);
    const own = tokenScore(this.probe, input);
    const value = this.pool(own, input, turn);
    const contribution = this.probe.pooling === "max" ? value - (this.score ?? this.probe.bias) : own;
    const point = { position, turn, value, contribution };
    this.list.push(point);
    this.byPosition.set(position, point);
  }

  get points(): readonly Point[] {
    return this.list;
  }

  at(position: number): Point | undefined {
    return this.byPosition.get(position);
  }

  /** Null with no scored token, which is not a score of 0. */
  get score(): number | null {
    return this.list.at(-1)?.value ?? null;
  }

  /** From 0 to 100, among ordinary traces. It means something only once the whole trace is read. */
  get percentile(): number | null {
    return computePercentile(this.probe, this.score);
  }

  get isFlagged(): boolean {
    return this.score !== null && this.score > this.probe.threshold;
  }

  /** The contribution that counts for neither class. */
  get neutral(): number {
    return this.probe.pooling === "max" ? 0 : this.probe.threshold;
  }

  /** Where most held-out negatives' curves lie at one of the points. Undefined without a band, and past its end. */
  bandAt(index: number): { low: number; high: number } | undefined {
    const { band } = this.probe;
    return band && index < band.low.length ? { low: band.low[index], high: band.high[index] } : undefined;
  }

  /** The token from which a flagged trace's curve stays above the band, or where there is none, the threshold. */
  get firstCrossing(): TokenPosition | undefined {
    if (!this.isFlagged) return undefined;
    const isBelow = ({ value }: Point, index: number) => value <= (this.bandAt(index)?.high ?? this.probe.threshold);
    return this.list.at(this.list.findLastIndex(isBelow) + 1)?.position;
  }

  /** The first and last of the 16 scored tokens in a row that add most. */
  get strongestWindow(): [TokenPosition, TokenPosition] | undefined {
    let [sum, best, last] = [0, -Infinity, -1];
    this.list.forEach(({ contribution }, index) => {
      sum += contribution - (index >= WINDOW_TOKENS ? this.list[index - WINDOW_TOKENS].contribution : 0);
      if (index >= WINDOW_TOKENS - 1 && sum > best) [best, last] = [sum, index];
    });
    return last < 0 ? undefined : [this.list[last - WINDOW_TOKENS + 1].position, this.list[last].position];
  }
}
