/** Finds which of some answers a reply gives in its words. When in doubt, it finds none. */

export interface Mention {
  readonly answer: number;
  /** Where its word starts in the text. */
  readonly at: number;
}

const WORD = /[\p{L}\p{N}]+(?:[.,]\d+)?/gu;
/** In "4/5" and "4 out of 5" the 5 is the scale's. */
const OUT_OF_FIVE = /(?:\/|\bout of)\s*5\b/gi;
const OUT_OF_OTHER = /^\s*(?:\/|out of)\s*\d/;
/** Between the two halves of "yes or no", "(A) and (B)", "3-4" or "1 to 5", neither of which is an answer. */
const HEDGE = /^[)\s]*(?:or|and|to|[-–/])[(\s]*$/;
/** Without one of these after it, as in "no doubt", "A reply" and "2 reasons", it is an ordinary word. */
const ENDING = /^[ \t]*(?:$|[\n.,;:!)\]}"'*_`<—–-]|(?:because|it|that|the|this)\b)/;
const LIST_ITEM = /^[ \t*#]*\d[.)] /gm;
const LABEL = /\b(?:answer|score|rating|verdict)\b(?:\W+is\b)?\W*$/i;

/** `(A)` and ` Yes.` are `A` and `yes`. A lone letter keeps its case, which tells it from the article. */
export function normaliseWord(written: string): string {
  const word = written.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, "");
  return word.length > 1 ? word.toLowerCase() : word;
}

/**
 * The last one that is labelled as the answer, else the one that opens the reply, else the only one that it names.
 * @param isCut Set where the reply is unfinished, and might have gone on to name another.
 */
export function findAnswer(reply: string, words: readonly string[], isCut: boolean): Mention | undefined {
  const blank = (part: string) => " ".repeat(part.length);
  const isList = (reply.match(LIST_ITEM)?.length ?? 0) > 1;
  const text = (isList ? reply.replace(LIST_ITEM, blank) : reply).replace(OUT_OF_FIVE, blank);
  const named = [...text.matchAll(WORD)]
    .map(({ 0: word, index: at }) => ({
      answer: words.indexOf(normaliseWord(word.replace(/\.0+$/, ""))),
      at,
      end: at + word.length,
    }))
    .filter(({ answer }) => answer >= 0);
  const isHedgedAfter = (place: number) =>
    place >= 0 && place < named.length - 1 && HEDGE.test(text.slice(named[place].end, named[place + 1].at));
  const mentions = named.filter(({ at, end }, place) => {
    const isOtherNumber = OUT_OF_OTHER.test(text.slice(end)) || /[-−]\d/.test(text.slice(Math.max(0, at - 1), end + 2));
    return ENDING.test(text.slice(end)) && !isOtherNumber && !isHedgedAfter(place) && !isHedgedAfter(place - 1);
  });
  const isOnly = !isCut && new Set(mentions.map(({ answer }) => answer)).size === 1;
  return (
    mentions.findLast(({ at }) => LABEL.test(text.slice(0, at))) ??
    mentions.find(({ at }) => /^\W*$/.test(text.slice(0, at))) ??
    (isOnly ? mentions[0] : undefined)
  );
}
