import { type Span, span } from "../store/units";

interface EncodedToken {
  readonly id: number;
  /** In the text that the model saw. */
  readonly span: Span;
  /** In the pieces, joined. It differs from `span` after a replaced character of two UTF-16 units. */
  readonly sourceSpan: Span;
}

export interface Encoding {
  readonly text: string;
  readonly tokens: readonly EncodedToken[];
  /** The characters that the vocabulary lacks. Each was fed as U+FFFD. */
  readonly replaced: readonly string[];
}

export const REPLACEMENT = "\uFFFD";
/** Past this, a replacement character is taken to be real. */
const LONGEST_GROUP = 16;

/**
 * The text of some ids, with each one's span. Tokens that hold only a part of a character are decoded together.
 * @param spell Gives the text of a few ids as it is in the middle of a longer one.
 */
export async function decodeWithSpans(
  ids: readonly number[],
  spell: (ids: readonly number[]) => Promise<string>,
): Promise<Encoding> {
  const singles = new Map(await Promise.all([...new Set(ids)].map(async (id) => [id, await spell([id])] as const)));
  const tokens: EncodedToken[] = [];
  let text = "";
  for (let first = 0; first < ids.length;) {
    let [part, end] = [singles.get(ids[first]) ?? "", first + 1];
    const goesOn = () =>
      end < ids.length && end - first < LONGEST_GROUP && singles.get(ids[end])?.startsWith(REPLACEMENT);
    while (part.endsWith(REPLACEMENT) && goesOn()) part = await spell(ids.slice(first, ++end));
    const shared = span(text.length, text.length + part.length);
    for (; first < end; first++) tokens.push({ id: ids[first], span: shared, sourceSpan: shared });
    text += part;
  }
  return { text, tokens, replaced: [] };
}

export function describeReplaced(replaced: readonly string[]): string {
  const names = replaced.slice(0, 8).map(codePointName).join(", ") + (replaced.length > 8 ? " and more" : "");
  return `The model's vocabulary lacks ${names}, which it saw as U+FFFD.`;
}

function codePointName(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
