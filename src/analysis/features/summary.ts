import type { Lens } from "../../lenses/lens";
import type { FeatureSummary } from "../../protocol/reading";
import { showBriefly } from "../wording";
import { showOnOneLine } from "../../protocol/wording";

export function summariseFeature({ descriptions }: Lens, index: number): FeatureSummary {
  const { text = "", source = "", score, category } = descriptions.of(index) ?? {};
  return {
    index,
    description: showBriefly(text),
    source: showOnOneLine(source),
    score,
    category: category && showBriefly(category),
  };
}
