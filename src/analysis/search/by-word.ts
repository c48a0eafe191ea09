import type { Lens } from "../../lenses/lens";
import { parseFeatureIndex } from "../../protocol/features";
import { range } from "../../stats/summary";
import { requireSae } from "../features/index-features";

/**
 * The features whose descriptions and notes, from any source, hold all the words of a query in any letter case. A number
 * also finds the feature of that index. Those with more of the words whole, and not as parts of others, come first.
 */
export function searchByWord(lens: Lens, query: string): number[] {
  const terms = folded(query).split(/\s+/).filter(Boolean);
  const named = parseFeatureIndex(query);
  const matches = range(requireSae(lens).network.features).flatMap((index) => {
    if (index === named) return { index, merit: Infinity };
    const text = lens.descriptions
      .all(index)
      .map(({ text, note = "" }) => folded(`${text} ${note}`))
      .join(" ");
    if (!terms.every((term) => text.includes(term))) return [];
    const words = text.split(/[^\p{L}\p{N}]+/u);
    return { index, merit: words.filter((word) => terms.includes(word)).length };
  });
  return matches.sort((a, b) => b.merit - a.merit).map(({ index }) => index);
}

/** An accent and an apostrophe each have two forms that look the same. */
function folded(text: string): string {
  return text.normalize().toLowerCase().replaceAll("’", "'");
}
