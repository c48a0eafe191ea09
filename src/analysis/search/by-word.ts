import type { Lens } from "../../lenses/lens";
import type { Description } from "../../protocol/descriptions";
import { parseFeatureIndex } from "../../protocol/features";
import { range } from "../../stats/summary";
import { requireSae } from "../features/index-features";

/**
 * The features whose descriptions and notes, from any source, hold all the words of a query in any letter case. A number
 * also finds the feature of that index. Those that match by the description that they show come first, and of those the
 * ones with more of the words whole, and not as parts of others.
 */
export function searchByWord(lens: Lens, query: string): number[] {
  const terms = splitQuery(query);
  const named = parseFeatureIndex(query);
  const matches = range(requireSae(lens).network.features).flatMap((index) => {
    if (index === named) return { index, isShown: true, merit: Infinity };
    const texts = lens.descriptions.all(index).map(readSearched);
    const text = texts.join(" ");
    if (!terms.every((term) => text.includes(term))) return [];
    const words = text.split(/[^\p{L}\p{N}]+/u);
    const isShown = terms.every((term) => texts[0].includes(term));
    return { index, isShown, merit: words.filter((word) => terms.includes(word)).length };
  });
  return matches.sort((a, b) => Number(b.isShown) - Number(a.isShown) || b.merit - a.merit).map(({ index }) => index);
}

/** The description that has a word of the query which the first, and shown, one lacks. */
export function findHiddenMatch([shown, ...others]: readonly Description[], query: string): Description | undefined {
  if (others.length === 0) return undefined;
  const lacking = splitQuery(query).filter((term) => !readSearched(shown).includes(term));
  return others.find((other) => lacking.some((term) => readSearched(other).includes(term)));
}

function splitQuery(query: string): string[] {
  return folded(query).split(/\s+/).filter(Boolean);
}

function readSearched({ text, note = "" }: Description): string {
  return folded(`${text} ${note}`);
}

/** An accent and an apostrophe each have two forms that look the same. */
function folded(text: string): string {
  return text.normalize().toLowerCase().replaceAll("’", "'");
}
