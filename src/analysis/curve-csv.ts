import type { Curve } from "../probes/curve";
import { getFeatureActivation } from "../readings/rows";
import { buildSpreadsheet } from "../store/spreadsheet";
import type { TraceAnalysis } from "./trace-analysis";

/** A row for each token that was fed. A token that is not scored has empty cells, not zeros. */
export function curveCsv(analysis: TraceAnalysis, curve: Curve | undefined, features: readonly number[]): string {
  const header = [
    "position",
    "token_id",
    "token",
    "role",
    "token_score",
    "curve",
    ...features.map((index) => `feature_${index}`),
  ];
  const rows = analysis.input.tokens.map(({ id, place }, position) => {
    const point = curve?.at(position);
    const activations = features.map((index) => getFeatureActivation(analysis.rows[position], index));
    return [
      position,
      id,
      analysis.getText(position),
      place?.role ?? "template",
      point?.contribution,
      point?.value,
      ...activations,
    ];
  });
  return buildSpreadsheet([header, ...rows]);
}
