/** Where some characters came from: a range of one of the strings that the template was given. */
export interface Origin {
  readonly source: number;
  readonly start: number;
  readonly end: number;
}

/**
 * Characters of one origin. With none, they are the template's own. Where they are as many as their origin's they
 * match it one for one, and otherwise they stand for it as a whole, as an escape does. An empty segment marks a place.
 */
export interface Segment {
  readonly text: string;
  readonly origin?: Origin;
}

/** A string that knows where each of its characters came from. */
export class Text {
  private joined?: string;

  constructor(readonly segments: readonly Segment[]) {}

  static of(text: string, origin?: Origin): Text {
    return new Text([{ text, origin }]);
  }

  /** The whole of a source. */
  static from(source: number, text: string): Text {
    return Text.of(text, { source, start: 0, end: text.length });
  }

  static join(parts: readonly (Text | string)[], separator: Text | string = ""): Text {
    // A template spends much of its time here, and `flatMap` is several times as slow.
    const segments: Segment[] = [];
    const add = (part: Text | string) => {
      if (typeof part === "string") segments.push({ text: part });
      else for (const segment of part.segments) segments.push(segment);
    };
    parts.forEach((part, index) => {
      if (separator && index > 0) add(separator);
      add(part);
    });
    return new Text(segments);
  }

  get value(): string {
    return (this.joined ??= this.segments.map(({ text }) => text).join(""));
  }

  /** In UTF-16 units. An empty slice still marks its place. */
  slice(start: number, end = this.value.length): Text {
    return this.sliceAll([[start, end]])[0];
  }

  /** Many slices in one pass. @param ranges In order, with no overlap. */
  sliceAll(ranges: readonly (readonly [number, number])[]): Text[] {
    const { segments } = this;
    let [first, firstOffset] = [0, 0];
    return ranges.map(([start, end]) => {
      while (first < segments.length && firstOffset + segments[first].text.length < start)
        firstOffset += segments[first++].text.length;
      const kept: Segment[] = [];
      for (let [index, offset] = [first, firstOffset]; index < segments.length && offset <= end; index++) {
        const { length } = segments[index].text;
        const [from, to] = [Math.max(start - offset, 0), Math.min(end - offset, length)];
        if (from < to || length === 0 || start === end) kept.push(sliceSegment(segments[index], from, to));
        offset += length;
      }
      return new Text(kept);
    });
  }

  /** Each match of a global pattern is respelt, and keeps its origin. */
  respell(pattern: RegExp, spell: (match: string) => string): Text {
    return new Text(
      this.segments.flatMap((segment) => {
        const parts: Segment[] = [];
        let done = 0;
        for (const { 0: match, index } of segment.text.matchAll(pattern)) {
          if (index > done) parts.push(sliceSegment(segment, done, index));
          parts.push({ ...sliceSegment(segment, index, (done = index + match.length)), text: spell(match) });
        }
        if (done < segment.text.length || parts.length === 0) parts.push(sliceSegment(segment, done));
        return parts;
      }),
    );
  }
}

export function isVerbatim({ text, origin }: Segment): boolean {
  return origin !== undefined && origin.end - origin.start === text.length;
}

function sliceSegment(segment: Segment, start: number, end = segment.text.length): Segment {
  const { text, origin } = segment;
  return {
    text: text.slice(start, end),
    origin:
      origin && isVerbatim(segment) ? { ...origin, start: origin.start + start, end: origin.start + end } : origin,
  };
}
