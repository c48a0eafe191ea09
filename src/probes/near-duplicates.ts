/** Near-duplicates by their word n-grams, where text that many traces share counts for nothing. */
import { sum } from "../stats/summary";
import { countBelow, Postings } from "./postings";
import { ceilingOfSample, hashGrams, type Sketch, sketchGrams } from "./sketches";
import { FEWEST_TELLING_WORDS, mostCopies, mostOwners, mostRepeats, type TraceWords } from "./trace-words";

/** With every tenth word changed, at other places in each, two copies share no 5-gram at all. */
export const SHORT_GRAM_WORDS = 3;

export interface Match {
  /** Which of the indexed traces. */
  readonly other: number;
  /** Set where one of the two holds nearly all of the other's own text, and not only a good part. */
  readonly isClose: boolean;
}

/** A whole trace, or its prompt or its reply alone: a long one of them can hide that the other is a copy. */
interface Query {
  /** How many n-grams it has in all. */
  readonly length: number;
  /** In the text's order, without boilerplate. */
  readonly grams: Uint32Array;
  /** Those that few traces hold, in ascending order. */
  readonly own: Uint32Array;
  /** The others. */
  readonly common: Uint32Array;
  readonly isWhole: boolean;
}

/** Two copies, each with an eighth of its words changed, share (7/8)⁶ of their 3-grams. Half of that leaves room for chance. */
const LEAST_SHARE = 0.22;
/** Where only a prompt or a reply is compared, or text that is common, more is shared by chance. */
const LEAST_SHARE_OF_A_PART = 1 / 3;
/** A passage of eight words. Fewer n-grams count only between texts so short that they are this share of them. */
const FEWEST_SHARED = 6;
const LEAST_SHARE_OF_A_SENTENCE = 0.4;
/** So many n-grams any two texts of one kind may share. */
const SHARED_BY_CHANCE = 2;
const CLOSE_SHARE = 3 / 4;
/** This many n-grams in a row that another trace lacks are a passage, and not a few changed words. */
const PASSAGE_GRAMS = 8;
/** Of the traces that share common text with a query, so many of the likeliest are compared with it. */
const CANDIDATES = 4;

/** A query takes time by its length alone, however many traces share its text. */
export class NearDuplicates {
  private readonly postings: Postings;
  /** For each sketch, how many of its hashes are its own, and how many are not boilerplate. */
  private readonly sizes: { own: number; telling: number }[] = [];

  /** @param boilerplate N-grams that the sketches have been cleared of already. */
  constructor(
    private readonly sketches: readonly Sketch[],
    private readonly gramWords: number,
    private readonly boilerplate: ReadonlySet<number> = new Set(),
  ) {
    this.postings = new Postings(sketches.map(({ hashes }) => hashes));
  }

  static sketch({ whole }: TraceWords): Sketch {
    return sketchGrams(hashGrams(whole, SHORT_GRAM_WORDS));
  }

  static among(traces: readonly TraceWords[]): NearDuplicates {
    return new NearDuplicates(
      traces.map((words) => this.sketch(words)),
      SHORT_GRAM_WORDS,
    );
  }

  isBoilerplate(gram: number, most = mostCopies): boolean {
    return this.postings.countOwners(gram) > most(this.sketches.length) || this.boilerplate.has(gram);
  }

  /** Of a text that has many copies, only some are given. A trace may be given more than once. */
  find({ whole, prompt, reply }: TraceWords): Match[] {
    const parts = [prompt, reply].filter(({ length }) => length >= FEWEST_TELLING_WORDS && length < whole.length);
    return [whole, ...parts].flatMap((words) => {
      const query = this.prepare(words, words === whole);
      return [...this.findByOwnText(query), ...this.findAmongManyCopies(query)];
    });
  }

  /** Whether a trace holds a text word for word, and that is no boilerplate. */
  isQuoted(words: readonly number[], most = mostCopies): boolean {
    const { hashes } = sketchGrams(hashGrams(words, this.gramWords));
    const telling = hashes.filter((gram) => !this.isBoilerplate(gram, most));
    return this.listCandidates(telling).some((other) => !this.compare(hashes, other).includes(false));
  }

  private isOwn(gram: number): boolean {
    return this.postings.countOwners(gram) <= mostOwners(this.sketches.length);
  }

  private prepare(words: readonly number[], isWhole: boolean): Query {
    const all = hashGrams(words, this.gramWords);
    const grams = all.filter((gram) => !this.isBoilerplate(gram, isWhole ? mostCopies : mostRepeats));
    const { hashes } = sketchGrams(grams);
    const common = hashes.filter((gram) => !this.isOwn(gram));
    return { length: all.length, grams, own: hashes.filter((gram) => this.isOwn(gram)), common, isWhole };
  }

  private measure(other: number): { own: number; telling: number } {
    const { hashes } = this.sketches[other];
    return (this.sizes[other] ??= {
      own: hashes.filter((gram) => this.isOwn(gram)).length,
      telling: hashes.filter((gram) => !this.isBoilerplate(gram)).length,
    });
  }

  /** An edited copy shares a good part of the longer text, and an excerpt half of the shorter. */
  private findByOwnText({ length, own, isWhole }: Query): Match[] {
    const matches: Match[] = [];
    for (const [other, shared] of this.postings.countShared(own)) {
      const isPassage = shared >= FEWEST_SHARED;
      if (!isPassage && !(isWhole && shared >= LEAST_SHARE_OF_A_SENTENCE * Math.max(length, this.sketches[other].size)))
        continue;
      const [mine, theirs] = [countBelow(own, ceilingOfSample(this.sketches[other])), this.measure(other).own];
      const [shorter, longer] = [Math.min(mine, theirs), Math.max(mine, theirs)];
      const least = isWhole
        ? Math.min(SHARED_BY_CHANCE + LEAST_SHARE * longer, shorter / 2)
        : LEAST_SHARE_OF_A_PART * mine;
      if (shared > least) matches.push({ other, isClose: isWhole && isPassage && shared > CLOSE_SHARE * shorter });
    }
    return matches;
  }

  /** Copies of one text differ in words here and there. Traces of one template differ in a passage. */
  private findAmongManyCopies({ grams, common, isWhole }: Query): Match[] {
    if (common.length < LEAST_SHARE * grams.length) return [];
    return this.listCandidates(common).flatMap((other) => {
      const isHeld = this.compare(grams, other);
      const gaps = measureGaps(isHeld);
      const [missing, inPassages] = [sum(gaps), sum(gaps.filter((gap) => gap >= PASSAGE_GRAMS))];
      const shared = isHeld.length - missing;
      const longer = Math.max(isHeld.length, isWhole ? this.measure(other).telling : 0);
      const isScattered = missing <= this.gramWords || (gaps.length > 1 && 3 * inPassages < 2 * missing);
      const isAlike = shared >= FEWEST_SHARED && shared > LEAST_SHARE_OF_A_PART * longer;
      return isScattered && isAlike ? [{ other, isClose: isWhole && shared > CLOSE_SHARE * longer }] : [];
    });
  }

  private listCandidates(hashes: Uint32Array): number[] {
    const shared = [...this.postings.countShared(hashes, mostOwners(this.sketches.length))];
    return shared
      .sort(([, a], [, b]) => b - a)
      .slice(0, CANDIDATES)
      .map(([other]) => other);
  }

  /** For each n-gram that a sketch had a chance to hold, whether it does. */
  private compare(grams: Uint32Array, other: number): boolean[] {
    const { hashes } = this.sketches[other];
    const ceiling = ceilingOfSample(this.sketches[other]);
    return [...grams].filter((gram) => gram < ceiling).map((gram) => hashes[countBelow(hashes, gram)] === gram);
  }
}

/** The length of each run of false. */
function measureGaps(isHeld: readonly boolean[]): number[] {
  const gaps: number[] = [];
  isHeld.forEach((held, at) => {
    if (held) return;
    if (at === 0 || isHeld[at - 1]) gaps.push(0);
    gaps[gaps.length - 1]++;
  });
  return gaps;
}
