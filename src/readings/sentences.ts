import { range } from "../stats/summary";
import type { TokenizedTrace } from "./tokens";

/** A run of tokens in one turn, or of the chat template's. */
export interface Sentence {
  readonly first: number;
  readonly last: number;
}

/** Unicode takes this for a sentence of its own. */
const LIST_NUMBER = /^\d+\.\s*$/;

let segmenter: Intl.Segmenter | undefined;
const split = new WeakMap<TokenizedTrace, readonly Sentence[]>();

/**
 * Every token is in exactly one sentence: that of its first visible character. So a token such as " The" opens its
 * sentence, and blank lines end the one before.
 */
export function splitSentences(trace: TokenizedTrace): readonly Sentence[] {
  const sentences = split.get(trace) ?? groupTokens(trace);
  split.set(trace, sentences);
  return sentences;
}

function groupTokens({ text, tokens }: TokenizedTrace): Sentence[] {
  const sentences: Sentence[] = [];
  for (let first = 0, end = 0; first < tokens.length; first = end) {
    while (end < tokens.length && tokens[end].place?.turn === tokens[first].place?.turn) end++;
    const origin = tokens[first].span.start;
    const starts = findLaterStarts(text.slice(origin, tokens[end - 1].span.end)).map((start) => origin + start);
    let next = 0;
    for (let position = first + 1; position < end; position++) {
      const { span } = tokens[position];
      const visible = span.start + Math.max(0, text.slice(span.start, span.end).search(/\S/));
      if (next === starts.length || visible < starts[next]) continue;
      while (next < starts.length && visible >= starts[next]) next++;
      sentences.push({ first, last: position - 1 });
      first = position;
    }
    sentences.push({ first, last: end - 1 });
  }
  return sentences;
}

/** The offset of the first visible character of each sentence but the first. */
function findLaterStarts(text: string): number[] {
  segmenter ??= new Intl.Segmenter("en", { granularity: "sentence" });
  const starts: number[] = [];
  // A line break always ends a sentence, and Node 20 copies the whole text for each segment, so it is given lines.
  for (const { 0: line, index: lineStart } of text.matchAll(/\S.*/g)) {
    for (const { index } of segmenter.segment(line))
      if (index === 0 || !LIST_NUMBER.test(line.slice(0, index))) starts.push(lineStart + index);
  }
  return starts.slice(1);
}

export function listPositions({ first, last }: Sentence): number[] {
  return range(last - first + 1).map((at) => first + at);
}
