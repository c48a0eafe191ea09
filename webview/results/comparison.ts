import type { Comparison } from "../../src/protocol/report";
import { renderCaveats, type Editor, faint, section } from "../parts";
import { drawHeatMap } from "../result/plots/heat-map";

export function renderComparison(comparison: Comparison, editor?: Editor): HTMLElement[] {
  return [
    faint([comparison.sets.join(", "), comparison.setup].filter(Boolean).join(": ")),
    renderCaveats(comparison, editor),
    ...comparison.maps.map((map) => section(map.title, faint(map.description), drawHeatMap(map))),
  ];
}
