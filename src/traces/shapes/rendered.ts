/** A text that a chat template has rendered already. */
import type { Turn } from "../trace";
import { cutHarmony } from "./harmony";
import { splitReasoning } from "./reasoning-tags";
import { cutAtHeaders } from "./rendered-headers";
import { cutDeepSeek, cutMistral, type RenderedTurnRange } from "./rendered-markers";

/** Each gives nothing for a text in another layout. */
const LAYOUTS = [cutAtHeaders, cutHarmony, cutDeepSeek, cutMistral];

/** The special tokens among the markers. */
export const MARKER = /<[^<>\s]+>|\[\/?[A-Z_]+\]/g;

/** Undefined unless the text starts with a turn marker. The markers are kept beside the turns. */
export function parseRenderedChat(text: string): Turn[] | undefined {
  for (const cut of LAYOUTS) {
    const ranges = cut(text);
    if (ranges.length > 0) return toTurns(text, ranges);
  }
  return undefined;
}

function toTurns(text: string, ranges: readonly RenderedTurnRange[]): Turn[] {
  const turns = ranges.flatMap(({ start, end, isUnmarked, ...turn }, place) =>
    splitReasoning({
      ...turn,
      text: text.slice(start, end),
      before: isUnmarked ? undefined : text.slice(place && ranges[place - 1].end, start),
    }),
  );
  return turns.with(-1, { ...turns[turns.length - 1], after: text.slice(ranges[ranges.length - 1].end) });
}
