import { type Span, span } from "../store/units";
import { REPLACEMENT } from "./encoding";

/** A range of the model's input: plain text, or one special token. */
export interface Run {
  readonly source: string;
  /** For a special token, what the library is given in its place. */
  readonly spelling?: string;
}

/**
 * One input in three forms: the source, what the model sees, and what the library is given. It holds only the places
 * where they fall out of step, and nothing for each character.
 */
export class FedText {
  readonly seen: string;
  readonly fed: string;
  /** The characters that were seen as U+FFFD, in the order in which they first come. */
  readonly replaced = new Set<string>();
  private readonly specials: { readonly seen: Span; readonly fed: Span }[] = [];
  /** The offsets in `seen` at which U+FFFD stands for two UTF-16 units. */
  private readonly shortened: number[] = [];

  /** @param unknown The characters that the vocabulary lacks. Half of a surrogate pair is always replaced. */
  constructor(runs: readonly Run[], unknown: ReadonlySet<string> = new Set()) {
    const escaped = [...unknown].map((character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`);
    const lost = new RegExp(`[\\p{Surrogate}${escaped.join("")}]`, "gu");
    let [seen, fed] = ["", ""];
    for (const { source, spelling } of runs) {
      const text = spelling === undefined ? this.replace(source, lost, seen.length) : source;
      if (spelling !== undefined)
        this.specials.push({
          seen: span(seen.length, seen.length + text.length),
          fed: span(fed.length, fed.length + spelling.length),
        });
      seen += text;
      fed += spelling ?? text;
    }
    [this.seen, this.fed] = [seen, fed];
  }

  /** Where a range of `fed` lies in `seen`. A special token is never split. */
  findInSeen({ start, end }: Span): Span {
    const locate = (unit: number) => {
      const before = countWhile(this.specials, ({ fed }) => fed.start <= unit);
      const special = before > 0 ? this.specials[before - 1] : undefined;
      if (special && unit < special.fed.end) return special.seen;
      const shift = special ? special.seen.end - special.fed.end : 0;
      return span(unit + shift, unit + shift + 1);
    };
    const first = Math.min(start, this.fed.length - 1);
    return span(locate(first).start, locate(Math.max(first, end - 1)).end);
  }

  /** Where a range of `seen` lies in the source. */
  findInSource(seen: Span): Span {
    const locate = (offset: number) => offset + countWhile(this.shortened, (at) => at < offset);
    return this.shortened.length > 0 ? span(locate(seen.start), locate(seen.end)) : seen;
  }

  private replace(source: string, lost: RegExp, start: number): string {
    const before = this.shortened.length;
    return source.replace(lost, (character, at: number) => {
      if (character !== REPLACEMENT) this.replaced.add(character);
      if (character.length > 1) this.shortened.push(start + at - (this.shortened.length - before));
      return REPLACEMENT;
    });
  }
}

/** By bisection. @param holds True of the first items, and of no other. */
function countWhile<Item>(items: readonly Item[], holds: (item: Item) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}
