import type { Lens } from "../../lenses/lens";
import type { FeatureSummary } from "../../protocol/reading";
import { showBriefly } from "../wording";
import { showOnOneLine } from "../../protocol/wording";

export function summariseFeature({ descriptions }: Lens, index: number): FeatureSummary {
  const description = descriptions.of(index);
  return { index, description: showBriefly(description?.text ?? ""), source: showOnOneLine(description?.source ?? "") };
}
