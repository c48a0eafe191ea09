import type { Analyser } from "../../../analysis/analyser";
import { ProbeScores } from "./probe-scores";

/** The scores of the lens in use. They are kept by a trace's text, and so follow it when its file is edited. */
export class Scores {
  /** Grows with every change. */
  version = 0;
  /** Grows when a batch of scores is complete, which is when a list may be sorted again automatically. */
  batches = 0;
  /** Grows when the cache may hold readings whose scores are not here, as after a lens is opened. */
  recalls = 0;
  private byProbe = new Map<string, ProbeScores>();

  constructor(private readonly onChange: () => void) {}

  /** Takes up the scores that a lens's probes have given before. */
  async follow({ probes, cache }: Analyser, signal: AbortSignal): Promise<void> {
    const loaded = await Promise.all(probes.map((probe) => ProbeScores.load(probe, cache.lensKey)));
    signal.throwIfAborted();
    this.replace(new Map(probes.map(({ name }, index) => [name, loaded[index]])));
  }

  clear(): void {
    this.replace(new Map());
  }

  /** @param scores By the probe's name. */
  add(key: number, scores: Readonly<Record<string, number | null>>): void {
    const added = Object.entries(scores).filter(([probe, score]) => this.byProbe.get(probe)?.add(key, score));
    if (added.length > 0) this.announce();
  }

  /** Has the list look in the cache again, after a job that read traces for its own ends. */
  recall(): void {
    this.recalls++;
    this.announce();
  }

  endBatch(): void {
    this.batches++;
    this.announce();
  }

  /** Whether every probe has scored a trace. */
  has(key: number): boolean {
    for (const scores of this.byProbe.values()) if (!scores.has(key)) return false;
    return true;
  }

  of(probe: string | undefined): Pick<ProbeScores, "size" | "has" | "get"> | undefined {
    return probe === undefined ? undefined : this.byProbe.get(probe);
  }

  private replace(byProbe: Map<string, ProbeScores>): void {
    this.byProbe = byProbe;
    this.recalls++;
    this.endBatch();
  }

  private announce(): void {
    this.version++;
    this.onChange();
  }
}
