/** Finds the best traces by their exact scores, while reading few of them exactly. */
import { mean, sum } from "../../stats/summary";

export interface Candidate {
  /** Where it was read at `fast`. */
  readonly fast?: number;
  exact?: number;
}

export interface Cut {
  /** The most hits. */
  readonly most: number;
  /** A hit scores above this. */
  readonly floor: number;
}

/**
 * `fast` is taken to move a score by at most this share of the scores' standard deviation, or this many times the
 * largest difference that has been seen, whichever is more.
 */
const MARGIN = { ofSpread: 0.1, ofLargestDifference: 2 };

/** So many are read twice even where none is near the cut, so that the margin rests on differences that were seen. */
const FEWEST_COMPARED = 16;

/**
 * Reads the hits and the near misses again, the best first, until no other trace can be a hit.
 * @param readExactly Sets `exact`, where the trace can be read.
 */
export async function rankHits<Kind extends Candidate>(
  candidates: readonly Kind[],
  { most, floor }: Cut,
  readExactly: (some: readonly Kind[]) => Promise<void>,
): Promise<{ hits: Kind[]; largestDifference: number | null }> {
  const fastScores = candidates.flatMap(({ fast }) => fast ?? []);
  const centre = mean(fastScores);
  const spread = Math.sqrt(sum(fastScores.map((score) => (score - centre) ** 2)) / fastScores.length);
  const waiting = candidates.filter(({ exact }) => exact === undefined).sort(byFalling("fast"));
  for (;;) {
    const known = candidates.filter(({ exact }) => exact !== undefined).sort(byFalling("exact"));
    const hits = known.filter(({ exact = -Infinity }) => exact > floor).slice(0, most);
    const differences = known.flatMap(({ fast, exact = NaN }) => (fast === undefined ? [] : Math.abs(exact - fast)));
    const largest = differences.reduce((a, b) => Math.max(a, b), 0);
    const margin = Math.max(MARGIN.ofSpread * spread, MARGIN.ofLargestDifference * largest);
    const isFull = hits.length === most;
    const cut = isFull ? (hits.at(-1)?.exact ?? floor) : floor;
    const near = waiting.filter(({ fast = -Infinity }) => fast + margin >= cut).length;
    // Until there are hits enough, the cut may yet rise.
    const count = Math.max(isFull ? near : Math.min(near, most), FEWEST_COMPARED - differences.length);
    const next = waiting.splice(0, count);
    if (next.length === 0) return { hits, largestDifference: differences.length > 0 ? largest : null };
    await readExactly(next);
  }
}

function byFalling(key: keyof Candidate): (a: Candidate, b: Candidate) => number {
  return (a, b) => (b[key] ?? 0) - (a[key] ?? 0);
}
