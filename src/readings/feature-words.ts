import { groupBy, sum } from "../stats/summary";
import { type IndexEntry, getIndexedToken } from "./index-entry";

interface Sighting {
  readonly activation: number;
  readonly entry: IndexEntry;
  readonly position: number;
}

/** A feature's words are taken from this many of its strongest peaks. */
const PEAKS = 30;
const MOST_WORDS = 4;
/** A word needs this share of the first one's weight. */
const LEAST_SHARE = 0.1;

/** The words on which each feature peaks. They are gathered for all features at once, since a search asks for each. */
export class FeatureWords {
  /** By feature, its strongest peaks in order. */
  private readonly kept = new Map<number, { sightings: Sighting[]; words?: string[] }>();
  /** By feature, the activation that another peak has to pass. Nearly all fail, and then cost one look at this. */
  private readonly floors: Float32Array;

  constructor(features: number) {
    this.floors = new Float32Array(features);
  }

  add(entry: IndexEntry): void {
    const { floors } = this;
    for (const { features, activations, positions } of [entry.scored, entry.unscored]) {
      for (let at = 0; at < features.length; at++)
        if (activations[at] > floors[features[at]])
          this.keep(features[at], { activation: activations[at], entry, position: positions[at] });
    }
  }

  /** The weightiest first, where a peak weighs by its square. Letter case and surrounding spaces do not part two words. */
  of(feature: number): string[] {
    const kept = this.kept.get(feature);
    return kept ? (kept.words ??= wordsAt(kept.sightings)) : [];
  }

  private keep(feature: number, sighting: Sighting): void {
    const kept = this.kept.get(feature) ?? { sightings: [] };
    const { sightings } = kept;
    if (sightings.length === 0) this.kept.set(feature, kept);
    let at = Math.min(sightings.length, PEAKS - 1);
    for (; at > 0 && sightings[at - 1].activation < sighting.activation; at--) sightings[at] = sightings[at - 1];
    sightings[at] = sighting;
    kept.words = undefined;
    if (sightings.length === PEAKS) this.floors[feature] = sightings[PEAKS - 1].activation;
  }
}

function wordsAt(sightings: readonly Sighting[]): string[] {
  const weighed = sightings.map(({ entry, position, activation }) => ({
    word: getIndexedToken(entry, position).word,
    weight: activation ** 2,
  }));
  const words = [...groupBy(weighed, ({ word }) => word.trim().toLowerCase()).values()]
    .map((same) => ({ word: same[0].word, weight: sum(same.map(({ weight }) => weight)) }))
    .sort((a, b) => b.weight - a.weight);
  return words
    .slice(0, MOST_WORDS)
    .flatMap(({ word, weight }) => (weight >= LEAST_SHARE * words[0].weight ? word : []));
}
