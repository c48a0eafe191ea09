import path from "node:path";
import { formatScore } from "../../../analysis/wording";
import { computePercentile, hashScoring, type Probe } from "../../../probes/probe";
import type { Score } from "../../../protocol/files";
import { formatPercentile } from "../../../protocol/wording";
import { cacheLimit } from "../../../store/environment";
import { BoundedCache } from "../../../store/bounded-cache";
import { cacheFolder } from "../../../store/paths";
import { throttled } from "../throttle";

/** A score takes 16 bytes and a reading megabytes, so the scores outlast the readings. */
const SHARE_OF_LIMIT = 0.01;

/** One probe's scores under one lens, by the key of a trace's text. They are cached on disk as one entry. */
export class ProbeScores {
  /** NaN where a trace has no token to score. */
  private readonly values = new Map<number, number>();
  private readonly store = new BoundedCache(path.join(cacheFolder(), "scores"), SHARE_OF_LIMIT * cacheLimit());
  private readonly entry: string;
  private writing = Promise.resolve();
  private readonly save = throttled(
    () => void (this.writing = this.writing.then(() => this.write())),
    () => Math.max(1000, this.values.size / 20),
  );

  private constructor(
    private readonly probe: Probe,
    lensKey: string,
  ) {
    this.entry = hashScoring(probe, lensKey);
  }

  /** @param lensKey A hash of everything but the trace and the probe that changes the numbers. */
  static async load(probe: Probe, lensKey: string): Promise<ProbeScores> {
    const scores = new ProbeScores(probe, lensKey);
    const [record = Buffer.alloc(0)] = (await scores.store.read(scores.entry)) ?? [];
    for (let at = 0; at < record.length; at += 16)
      scores.values.set(record.readDoubleLE(at), record.readDoubleLE(at + 8));
    return scores;
  }

  get size(): number {
    return this.values.size;
  }

  has(key: number): boolean {
    return this.values.has(key);
  }

  /** Undefined where the trace has not been read, and null where it has no token to score. */
  get(key: number): Score | null | undefined {
    const value = this.values.get(key);
    if (value === undefined) return undefined;
    if (Number.isNaN(value)) return null;
    const { probe } = this;
    return {
      value,
      text: formatScore(value),
      isFlagged: value > probe.threshold,
      ...(probe.calibration && { percentile: formatPercentile(computePercentile(probe, value)) }),
    };
  }

  /** @returns Whether it is new. */
  add(key: number, score: number | null): boolean {
    if (Object.is(this.values.get(key), score ?? NaN)) return false;
    this.values.set(key, score ?? NaN);
    this.save();
    return true;
  }

  private async write(): Promise<void> {
    if (this.store.limitBytes === 0) return;
    const record = Buffer.alloc(16 * this.values.size);
    let at = 0;
    for (const [key, value] of this.values) at = record.writeDoubleLE(value, record.writeDoubleLE(key, at));
    await this.store.write(this.entry, [record]);
  }
}
