/** How a probe recognises its training traces: by the same evidence that keeps traces in one fold. */
import { hashText } from "../stats/hash";
import { pack, unpackWholeNumbers } from "../store/packed";
import { FOLD_GROUP, type Trace, type Turn } from "../traces/trace";
import { NearDuplicates, SHORT_GRAM_WORDS } from "./near-duplicates";
import type { StoredSketches } from "./probe-file";
import { GRAM_WORDS, restoreSketches, sketchGrams, storeSketches } from "./sketches";
import { hashParts, hashTellingParts, mostRepeats, splitWords, type TraceWords } from "./trace-words";

/** A trace of up to this many words is recognised exactly, and a longer one from a sample of this size. */
const MOST_HASHES = 512;

/** A shorter name of a group, such as a number, means something else in another file. */
const SHORTEST_GROUP_NAME = 20;

/** What a probe keeps, so that its training traces can be recognised. */
export function trainingSketches(traces: readonly (readonly Turn[])[]): StoredSketches {
  const words = traces.map(splitWords);
  const full = words.map((one) => NearDuplicates.sketch(one));
  const index = new NearDuplicates(full, SHORT_GRAM_WORDS);
  // A long instruction would crowd a trace's own text out of its sample.
  const boilerplate = new Set(full.flatMap(({ hashes }) => [...hashes.filter((gram) => index.isBoilerplate(gram))]));
  const sketches = full.map(({ hashes }) => sketchGrams(hashes.filter((gram) => !boilerplate.has(gram))));
  return {
    ...storeSketches(sketches, MOST_HASHES),
    gramWords: SHORT_GRAM_WORDS,
    boilerplate: pack(Uint32Array.from(boilerplate).sort()),
    texts: pack(Uint32Array.from(new Set(hashTellingParts(words).flat())).sort()),
  };
}

function hashGroupName({ fields }: Trace): number[] {
  const name = fields?.[FOLD_GROUP]?.toString() ?? "";
  return name.length < SHORTEST_GROUP_NAME ? [] : [hashText(name)];
}

/** Adds the groups that some of the training traces name. */
export function withGroupNames(sketches: StoredSketches, traces: readonly Trace[]): StoredSketches {
  const names = Uint32Array.from(new Set(traces.flatMap(hashGroupName))).sort();
  return names.length > 0 ? { ...sketches, groups: pack(names) } : sketches;
}

/** For each trace, whether it {@link wasTrainedOn} or names a group that was. */
export function findSeenTraces({
  sketches,
  traces,
}: {
  sketches: StoredSketches;
  traces: readonly Trace[];
}): boolean[] {
  const names = new Set(unpackWholeNumbers(sketches.groups ?? ""));
  return traces.map(
    (trace) => hashGroupName(trace).some((name) => names.has(name)) || wasTrainedOn(sketches, trace.turns),
  );
}

export function wereTrainedOn(input: { sketches: StoredSketches; texts: readonly (readonly Turn[])[] }): boolean[] {
  return input.texts.map((turns) => wasTrainedOn(input.sketches, turns));
}

const recognisers = new WeakMap<StoredSketches, (words: TraceWords) => boolean>();

/** Whether some turns are one of a probe's training traces or a near-duplicate, or have its prompt or its reply. */
export function wasTrainedOn(stored: StoredSketches, turns: readonly Turn[]): boolean {
  const isSeen = recognisers.get(stored) ?? makeRecogniser(stored);
  recognisers.set(stored, isSeen);
  if (isSeen(splitWords(turns))) return true;
  // Release 0.1.0, whose probes have no `texts`, left out a context that goes before its question.
  const isContext = (turn: Turn, at: number) =>
    turn.role === "user" && turns.at(at + 1)?.role === "user" && turns[at + 1].continues;
  return (
    stored.texts === undefined &&
    turns.some(isContext) &&
    isSeen(splitWords(turns.filter((turn, at) => !isContext(turn, at))))
  );
}

function makeRecogniser(stored: StoredSketches): (words: TraceWords) => boolean {
  const { gramWords = GRAM_WORDS, boilerplate = "", texts } = stored;
  const index = new NearDuplicates(restoreSketches(stored), gramWords, new Set(unpackWholeNumbers(boilerplate)));
  const known = texts === undefined ? undefined : new Set(unpackWholeNumbers(texts));
  const hasKnownPart = (words: TraceWords) => {
    const hashes = hashParts(words);
    if (known) return Object.values(hashes).some((hash) => known.has(hash));
    // Sketches that come without hashes of the parts still hold their n-grams.
    return (
      index.isQuoted(words.whole) ||
      (hashes.prompt !== undefined && index.isQuoted(words.prompt)) ||
      (hashes.reply !== undefined && index.isQuoted(words.reply, mostRepeats))
    );
  };
  return (words) => hasKnownPart(words) || index.find(words).length > 0;
}
