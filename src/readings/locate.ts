/** Finds turns in the text of some decoded ids, which a template may have laid out in any way. */
import type { Encoding } from "../models/encoding";
import { parseJson, toJson, toText } from "../models/jinja/json";
import { Text } from "../models/jinja/text";
import { Dict, isList, type Value } from "../models/jinja/values";
import { span } from "../store/units";
import type { Turn } from "../traces/trace";
import { findArguments } from "./layout/outline";
import type { TurnRange } from "./turn-ranges";

/** Where a turn was found. */
export interface Location {
  readonly start: number;
  readonly end: number;
  readonly ranges: readonly TurnRange[];
}

export class TurnLocator {
  private readonly text: string;
  private readonly specialStarts = new Set<number>();
  private readonly insideSpecials = new Set<number>();

  constructor(
    private readonly turns: readonly Turn[],
    { text, tokens }: Encoding,
    isSpecial: (id: number) => boolean,
  ) {
    this.text = text;
    for (const { id, span } of tokens) {
      if (!isSpecial(id)) continue;
      this.specialStarts.add(span.start);
      for (let offset = span.start + 1; offset < span.end; offset++) this.insideSpecials.add(offset);
    }
  }

  /** The turn's last place that ends by `limit`. */
  locate(turn: number, limit: number): Location | undefined {
    const whole = Text.from(turn, this.turns[turn].text);
    const start = findArguments(this.turns[turn]);
    if (start !== undefined) return this.locateCall(turn, whole, start, limit);
    // A template may write a result as a JSON string, and think tags in its own way.
    const spellings = [
      () => whole,
      () => toJson(whole).slice(1, toJson(whole).value.length - 1),
      () => whole.slice(/^\s*<think>|^/.exec(whole.value)?.[0].length ?? 0, whole.value.search(/<\/think>\s*$|$/)),
    ];
    for (const spell of spellings) {
      const location = this.locateWords(turn, spell(), limit);
      if (location) return location;
    }
    return undefined;
  }

  /**
   * A template may have trimmed a turn, and may spell a short one in its own words too, so the search runs backwards,
   * and takes a place that looks like a whole turn before any other.
   */
  private locateWords(turn: number, spelling: Text, limit: number): Location | undefined {
    const { text, turns } = this;
    const [whole, core] = [spelling.value, spelling.value.trim()];
    const rankPlace = (start: number) => {
      const end = start + core.length;
      if (this.insideSpecials.has(start) || this.insideSpecials.has(end)) return 0;
      const next = end + (/^\s*/.exec(text.slice(end, limit))?.[0].length ?? 0);
      const startsWord = !/\w\w/.test(text.slice(Math.max(start - 1, 0), start + 1));
      // A header such as "assistant" ends where the next turn starts, too. Only a part of that turn's message may.
      const adjoins = next === limit && (limit === text.length || turns.at(turn + 1)?.continues);
      // A tag or a JSON string may close it, where that is no special token.
      const isClosed = this.specialStarts.has(next) || /^(?:<\/|<tool_call>|"<)/.test(text.slice(next, next + 11));
      if (startsWord && (isClosed || adjoins)) return 3;
      return startsWord && !/\w\w/.test(text.slice(end - 1, end + 1)) ? 2 : 1;
    };
    let best = { start: -1, rank: 0 };
    for (let from = limit - core.length; core && from >= 0 && best.rank < 3; from--) {
      if ((from = text.lastIndexOf(core, from)) < 0) break;
      const rank = rankPlace(from);
      if (rank > best.rank) best = { start: from, rank };
    }
    if (best.rank === 0) return undefined;

    // The white space around it is the turn's as far as it was fed.
    let skipped = whole.indexOf(core);
    let [start, end] = [best.start, best.start + core.length];
    while (skipped > 0 && text[start - 1] === whole[skipped - 1]) [start, skipped] = [start - 1, skipped - 1];
    while (end < limit && text[end] === whole[skipped + end - start]) end++;
    return { start, end, ranges: toTurnRanges(turn, spelling.slice(skipped, skipped + end - start), start) };
  }

  /** Its name, and then its arguments: as given, as JSON written again, or as keys and values with anything between. */
  private locateCall(turn: number, whole: Text, start: number, limit: number): Location | undefined {
    const given = whole.slice(start, whole.value.length - 1);
    const parsed = parseJson(given.value, turn, start);
    const spellings = [[given]];
    if (parsed instanceof Dict) {
      spellings.push(
        ...[{}, { separators: [",", ":"] }, { ensureAscii: true }].map((style) => [toJson(parsed, style)]),
      );
      // Qwen 3.5's template prints a string or a scalar, and writes the rest as JSON.
      const printPlain = (value: Value) => (isList(value) || value instanceof Dict ? toJson(value) : toText(value));
      for (const spell of [printPlain, toText, toJson])
        spellings.push(parsed.items.flatMap(([key, value]) => [toText(key), spell(value)]));
    }
    const found = spellings.flatMap(
      (parts) => this.locateParts(turn, [whole.slice(0, start - 1), ...parts], limit) ?? [],
    );
    return found.reduce<Location | undefined>(
      (best, next) => (best && best.start >= next.start ? best : next),
      undefined,
    );
  }

  private locateParts(turn: number, parts: readonly Text[], limit: number): Location | undefined {
    const ranges: TurnRange[][] = [];
    let [start, end] = [limit, 0];
    for (const part of parts.toReversed()) {
      const { length } = part.value;
      if (start < length || (start = this.text.lastIndexOf(part.value, start - length)) < 0) return undefined;
      end ||= start + length;
      ranges.unshift(toTurnRanges(turn, part, start));
    }
    return { start, end, ranges: ranges.flat() };
  }
}

function toTurnRanges(turn: number, { segments }: Text, offset: number): TurnRange[] {
  return segments.flatMap(({ text, origin }) => {
    const [start, end] = [offset, (offset += text.length)];
    return origin && text ? { start, end, turn, span: span(origin.start, origin.end) } : [];
  });
}
