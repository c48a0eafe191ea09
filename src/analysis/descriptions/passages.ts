/** The passages from which a feature is described, and those on which a description is scored, after Paulo et al. (2024). */
import { Random } from "../../stats/random";
import { indexOfLargest, mean, range } from "../../stats/summary";
import { findFirings, type TraceFirings } from "./firings";
import { rankTokens } from "./word-features";

export interface MarkedPassage {
  /** Its number among the traces. */
  readonly trace: number;
  /** On one line, with the firing tokens in «». */
  readonly text: string;
  /** Its activation, as a share of the feature's strongest in the traces. */
  readonly strength: number;
}

export interface Trial {
  readonly trace: number;
  /** On one line, with nothing marked. */
  readonly text: string;
  /** On any of its tokens. */
  readonly fires: boolean;
}

export interface FeaturePassages {
  /** The strongest first. Empty where the feature never fires. */
  readonly describing: readonly MarkedPassage[];
  /** Shuffled, and exactly half of them fire. There are fewer, or none, where the traces hold too few of either kind. */
  readonly trials: readonly Trial[];
}

/** A token of a trace, around which a passage is cut. */
interface Place {
  readonly trace: number;
  readonly position: number;
}

interface Peak extends Place {
  readonly activation: number;
}

const COUNTS = { strongest: 6, weaker: 9, firingTrials: 8 };
const CHARACTERS = { before: 70, after: 12 };
/** Passages are repeats where this many characters, up to the end of the token, are the same. */
const REPEAT_CHARACTERS = 30;
/** Of the traces in which a feature fires, by rank, one in this many is held out. */
const HELD_OUT_STEP = 3;
/** A token is marked from this share of the passage's peak, since faint firings would hide the pattern. */
const MARKED_SHARE = 0.3;

/** A trace gives at most one passage, so no trial shares its trace with a describing passage. */
export function pickPassages(traces: readonly TraceFirings[], feature: number, seed = 0): FeaturePassages {
  const isNew = createRepeatFilter(traces);
  const { shown, heldOut } = splitPeaks(listPeaks(traces, feature).filter(isNew));
  const describing = markPassages(traces, feature, shown);
  const firing = spreadOverRange(heldOut, COUNTS.firingTrials);

  const random = new Random(seed + feature);
  const used = new Set([...describing, ...firing].map(({ trace }) => trace));
  const silent: Place[] = [];
  const addSilent = (total: number, token?: string) => {
    for (const trace of random.shuffled(range(traces.length))) {
      if (silent.length >= total) return;
      const position = used.has(trace) ? undefined : drawSilent(traces[trace], feature, random, token);
      if (position === undefined || !isNew({ trace, position })) continue;
      silent.push({ trace, position });
      used.add(trace);
    }
  };
  // Without the feature's commonest token in silent passages, a list of words would score as well as a meaning.
  addSilent(Math.ceil(firing.length / 2), rankTokens(traces, feature).at(0)?.token);
  addSilent(firing.length);

  const toTrial = ({ trace, position }: Place, fires: boolean): Trial => ({
    trace,
    text: formatPassage(traces[trace], position, new Set()),
    fires,
  });
  return {
    describing,
    trials: random.shuffled([
      ...spreadOverRange(firing, silent.length).map((place) => toTrial(place, true)),
      ...silent.map((place) => toTrial(place, false)),
    ]),
  };
}

/** The same describing passages, without the work of drawing trials. */
export function pickDescribing(traces: readonly TraceFirings[], feature: number): MarkedPassage[] {
  const { shown } = splitPeaks(listPeaks(traces, feature).filter(createRepeatFilter(traces)));
  return markPassages(traces, feature, shown);
}

/**
 * The detection score: the mean of the shares of firing and of silent trials that were told right. Null without both.
 * @param chosen The indices, from 0, of the trials that were said to fire.
 */
export function computeBalancedAccuracy(
  trials: readonly Pick<Trial, "fires">[],
  chosen: ReadonlySet<number>,
): number | null {
  const sides = [true, false].map((side) =>
    trials.flatMap(({ fires }, at) => (fires === side ? Number(chosen.has(at) === fires) : [])),
  );
  return sides.every(({ length }) => length > 0) ? mean(sides.map(mean)) : null;
}

/** Each trace's strongest firing, the strongest first. */
function listPeaks(traces: readonly TraceFirings[], feature: number): Peak[] {
  const peaks = traces.flatMap((firings, trace) => {
    const { positions, activations } = findFirings(firings, feature);
    if (positions.length === 0) return [];
    const at = indexOfLargest([...activations]);
    return { trace, position: positions[at], activation: activations[at] };
  });
  return peaks.sort((first, second) => second.activation - first.activation);
}

function splitPeaks(peaks: readonly Peak[]): { shown: Peak[]; heldOut: Peak[] } {
  const isHeldOut = (rank: number) => rank % HELD_OUT_STEP === 1;
  return { shown: peaks.filter((_, rank) => !isHeldOut(rank)), heldOut: peaks.filter((_, rank) => isHeldOut(rank)) };
}

function markPassages(traces: readonly TraceFirings[], feature: number, peaks: readonly Peak[]): MarkedPassage[] {
  const picked = [
    ...peaks.slice(0, COUNTS.strongest),
    ...spreadOverRange(peaks.slice(COUNTS.strongest), COUNTS.weaker),
  ];
  return picked.map(({ trace, position, activation }) => {
    const { positions, activations } = findFirings(traces[trace], feature);
    const marked = new Set(positions.filter((_, at) => activations[at] >= MARKED_SHARE * activation));
    return { trace, text: formatPassage(traces[trace], position, marked), strength: activation / peaks[0].activation };
  });
}

/** Returns a function that is true for a place unless it has been given one that reads the same. */
function createRepeatFilter(traces: readonly TraceFirings[]): (place: Place) => boolean {
  const seen = new Set<string>();
  return ({ trace, position }) => {
    const { tokens } = traces[trace];
    let text = "";
    for (let at = position; at >= 0 && text.length < REPEAT_CHARACTERS; at--) text = tokens[at] + text;
    return seen.size < seen.add(text.slice(-REPEAT_CHARACTERS).toLowerCase()).size;
  };
}

/**
 * The peaks nearest to evenly spaced activations. Even steps of rank would give little but faint firings, which are most.
 * @param peaks The strongest first, as the result is.
 */
function spreadOverRange(peaks: readonly Peak[], count: number): Peak[] {
  const left = [...peaks];
  const picked = range(Math.min(count, peaks.length)).flatMap((step) => {
    const target = peaks[0].activation * (1 - (step + 0.5) / count);
    return left.splice(indexOfLargest(left.map(({ activation }) => -Math.abs(activation - target))), 1);
  });
  return picked.sort((first, second) => second.activation - first.activation);
}

/** A random token, spelt as given if one is, in whose passage the feature does not fire. */
function drawSilent(trace: TraceFirings, feature: number, random: Random, token?: string): number | undefined {
  if (token !== undefined && !trace.tokens.includes(token)) return undefined;
  const { positions } = findFirings(trace, feature);
  const candidates = range(trace.tokens.length).filter((at) => token === undefined || trace.tokens[at] === token);
  return random.shuffled(candidates).find((candidate) => {
    const [first, last] = findBounds(trace, candidate);
    return !positions.some((position) => position >= first && position <= last);
  });
}

/** The first and last token of the passage around one, within its turn. */
function findBounds({ tokens, turns }: TraceFirings, position: number): [first: number, last: number] {
  const reach = (step: number, characters: number) => {
    let at = position;
    for (let taken = 0; taken < characters && turns[at + step] === turns[position]; taken += tokens[at].length)
      at += step;
    return at;
  };
  return [reach(-1, CHARACTERS.before), reach(1, CHARACTERS.after)];
}

function formatPassage(trace: TraceFirings, position: number, marked: ReadonlySet<number>): string {
  const [first, last] = findBounds(trace, position);
  const tokens = trace.tokens.slice(first, last + 1).map((token, at) => {
    const plain = token.replace(/[«»]/g, '"').replace(/\r\n?|\n/g, "↵");
    return marked.has(first + at) ? `«${plain}»` : plain;
  });
  return tokens.join("").replaceAll("»«", "").replace(/\s+/g, " ").trim();
}
