/** Places in a text are counted in four units. The brands keep one from being passed as another. */

export type ByteOffset = number & { readonly unit: "byte" };
export type CodePointOffset = number & { readonly unit: "code point" };
type Utf16Offset = number & { readonly unit: "UTF-16 unit" };
export type TokenPosition = number & { readonly unit: "token" };

export const byteOffset = (count: number) => count as ByteOffset;
const utf16Offset = (count: number) => count as Utf16Offset;
export const tokenPosition = (count: number) => count as TokenPosition;

/** From `start` up to, and without, `end`. */
export interface Span {
  readonly start: Utf16Offset;
  readonly end: Utf16Offset;
}

export function span(start: number, end: number): Span {
  return { start: utf16Offset(start), end: utf16Offset(end) };
}

/** Gives the function from an offset in a text to the index that Python has for it. */
export function countCodePoints(text: string): (offset: Utf16Offset) => CodePointOffset {
  const counts = new Uint32Array(text.length + 1);
  let [offset, count] = [0, 0];
  for (const character of text) counts.fill(++count, offset + 1, (offset += character.length) + 1);
  return (at) => counts[at] as CodePointOffset;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}
