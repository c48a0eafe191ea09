import { FeatureWords } from "./feature-words";
import { type IndexedToken, type IndexEntry, getIndexedToken } from "./index-entry";
import { findPeak, type Peak } from "./peaks";

/** The token of a trace at which a feature is strongest. */
export interface Hit extends Peak, IndexedToken {
  /** Which of the index's traces. */
  readonly trace: number;
}

/** Two hits with this much of the same text on each side are one passage, as in a system prompt that all traces share. */
const SAME_PASSAGE_CHARACTERS = 80;

/** Where each feature fires in some traces. */
export class FeatureIndex {
  /** The traces that could not be read, with the reason. */
  readonly failures = new Map<number, string>();
  private readonly entries: (IndexEntry | undefined)[];
  private words?: FeatureWords;

  constructor(
    readonly length: number,
    private readonly features: number,
  ) {
    this.entries = new Array<undefined>(length).fill(undefined);
  }

  /** The traces that have still to be read. */
  get missing(): number[] {
    return [...this.entries.keys()].filter((trace) => !this.entries[trace] && !this.failures.has(trace));
  }

  at(trace: number): IndexEntry | undefined {
    return this.entries[trace];
  }

  set(trace: number, entry: IndexEntry): void {
    if (this.entries[trace]) return;
    this.entries[trace] = entry;
    this.words?.add(entry);
  }

  /** One for each trace in which the feature fires, in any turn. The strongest come first, and no passage comes twice. */
  getHits(feature: number, most = Infinity): Hit[] {
    const peaks: { entry: IndexEntry; trace: number; peak: Peak }[] = [];
    this.entries.forEach((entry, trace) => {
      if (!entry) return;
      const [scored, unscored] = [findPeak(entry.scored, feature), findPeak(entry.unscored, feature)];
      const peak = unscored && unscored.activation > (scored?.activation ?? 0) ? unscored : scored;
      if (peak) peaks.push({ entry, trace, peak });
    });
    const passages = new Map<string, Hit>();
    for (const { entry, trace, peak } of peaks.sort((a, b) => b.peak.activation - a.peak.activation)) {
      if (passages.size === most) break;
      const token = getIndexedToken(entry, peak.position);
      const start = Math.max(0, token.span.start - SAME_PASSAGE_CHARACTERS);
      const passage = entry.texts[token.turn].slice(start, token.span.end + SAME_PASSAGE_CHARACTERS);
      if (!passages.has(passage)) passages.set(passage, { ...peak, trace, ...token });
    }
    return [...passages.values()];
  }

  getWords(feature: number): string[] {
    if (!this.words) {
      this.words = new FeatureWords(this.features);
      for (const entry of this.entries) if (entry) this.words.add(entry);
    }
    return this.words.of(feature);
  }
}
