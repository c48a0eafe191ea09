/** A trace with its tints, hovers and chart, as a section of a page. */
import type { Legend, ReadingSummary, ShownToken } from "./reading";

export interface SharedReading {
  readonly kind: "reading";
  readonly passages: readonly Passage[];
  readonly tokens: readonly ShownToken[];
  readonly summary: ReadingSummary;
  /** What the reader can tint the text by. The levels go by token position. */
  readonly tints: readonly { readonly legend: Legend; readonly levels: readonly (number | null)[] }[];
  /** The Markdown of each piece's hover, in order, as a JSON list. It is very repetitive, so it is in gzip and base64. */
  readonly hovers: string;
}

/** A turn, or the tools' definitions. */
export interface Passage {
  readonly heading: string;
  readonly isAside?: true;
  /** Each lies in the tokens at these positions: several, where they split a character such as an emoji. */
  readonly pieces: readonly { readonly text: string; readonly positions: readonly number[] }[];
}
