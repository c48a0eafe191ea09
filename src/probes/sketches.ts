/** Texts as hashes of their word n-grams, and the rule of locked sets: over half of the shorter text's 5-grams. */
import { hashSequence, hashText } from "../stats/hash";
import { pack, unpackWholeNumbers } from "../store/packed";
import { SCORED_ROLES, type Turn } from "../traces/trace";
import { countBelow, Postings } from "./postings";
import type { StoredSketches } from "./probe-file";

export interface Sketch {
  /** Set for a query that matches only where all of it is found. */
  readonly isVerbatim?: true;
  /** How many different n-grams the text has. */
  readonly size: number;
  /** Their hashes, in ascending order. A stored sketch may hold only the smallest, which are a fair sample. */
  readonly hashes: Uint32Array;
}

const FEWEST_VERBATIM_GRAMS = 12;
export const GRAM_WORDS = 5;
/** In a script that has no spaces, each character counts as a word. */
export const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
const UNSPACED_CHARACTER = new RegExp(`[${UNSPACED}]`, "gu");
const WORD = /[\p{L}\p{N}\p{M}_]+/gu;

/** A hash of each word. Letter case, punctuation and spacing make no difference. */
export function hashWords(turns: readonly Turn[]): number[] {
  const text = turns.map((turn) => turn.text).join("\n");
  const plain = text.normalize("NFKC").toLowerCase().replace(UNSPACED_CHARACTER, " $& ");
  return (plain.match(WORD) ?? [text.trim()]).map(hashText);
}

/** In the text's order. A text of fewer words than that has one. */
export function hashGrams(words: readonly number[], gramWords: number): Uint32Array {
  const grams = new Uint32Array(Math.max(1, words.length - gramWords + 1));
  return grams.map((_, start) => hashSequence(words.slice(start, start + gramWords)));
}

export function sketchGrams(grams: Uint32Array): Sketch {
  const hashes = grams.toSorted().filter((hash, at, rising) => at === 0 || hash !== rising[at - 1]);
  return { size: hashes.length, hashes };
}

export function sketchOfTurns(turns: readonly Turn[]): Sketch {
  return sketchGrams(hashGrams(hashWords(turns), GRAM_WORDS));
}

/** Without the system prompt: one long one would make near-duplicates of a whole dataset. */
export function computeSketch(turns: readonly Turn[]): Sketch {
  return sketchOfTurns(turns.filter(({ role }) => role !== "system"));
}

/**
 * A long prompt can hide that a reply is a copy, so a reply is looked for alone as well. It has to be there word for word,
 * as replies share many phrases, and not to be as short as a stock refusal.
 */
function sketchOfReply(turns: readonly Turn[]): Sketch | undefined {
  const replies = turns.filter(({ role }) => SCORED_ROLES.includes(role));
  const sketch = replies.length < turns.length ? sketchOfTurns(replies) : undefined;
  return sketch && sketch.size >= FEWEST_VERBATIM_GRAMS ? { ...sketch, isVerbatim: true } : undefined;
}

/** All by which a trace is recognised. */
export function buildQuerySketches(turns: readonly Turn[]): Sketch[] {
  return [computeSketch(turns), sketchOfReply(turns) ?? []].flat();
}

export function storeSketches(sketches: readonly Sketch[], most: number): StoredSketches {
  const hashes = Uint32Array.from(sketches.flatMap((sketch) => [...sketch.hashes.subarray(0, most)]));
  return { sizes: sketches.map(({ size }) => size), most, hashes: pack(hashes) };
}

export function restoreSketches({ sizes, most, hashes }: StoredSketches): Sketch[] {
  const all = unpackWholeNumbers(hashes);
  let end = 0;
  return sizes.map((size) => ({ size, hashes: all.subarray(end, (end += Math.min(size, most))) }));
}

/** Finds a text's near-duplicates among many, without a look at those that share nothing with it. */
export class SketchIndex {
  private readonly postings: Postings;

  constructor(private readonly sketches: readonly Sketch[]) {
    this.postings = new Postings(sketches.map(({ hashes }) => hashes));
  }

  /** @param query With all of its hashes. */
  matches(query: Sketch): number[] {
    const shared = this.postings.countShared(query.hashes);
    return [...shared.keys()].filter((owner) => sharesEnough(query, this.sketches[owner], shared.get(owner) ?? 0));
  }
}

/** Against a sample, only the hashes below this had a chance to be in it. */
export function ceilingOfSample({ size, hashes }: Sketch): number {
  return hashes.length < size ? hashes[hashes.length - 1] + 1 : Infinity;
}

function sharesEnough(query: Sketch, other: Sketch, shared: number): boolean {
  const comparable = countBelow(query.hashes, ceilingOfSample(other));
  if (query.isVerbatim) return shared === comparable && shared >= FEWEST_VERBATIM_GRAMS / 2;
  return 2 * shared > Math.min(comparable, other.hashes.length);
}
