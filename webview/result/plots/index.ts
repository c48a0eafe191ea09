import type { Plot } from "../../../src/protocol/plots";
import type { Editor } from "../editor";
import { drawHeatMap } from "./heat-map";
import { drawLayers } from "./layers";
import { drawLogitLens } from "./logit-lens";
import { drawAurocs, drawHistogram, drawRoc } from "./report";
import { drawScatter } from "./scatter";

export function renderPlot(plot: Plot, editor?: Editor): HTMLElement {
  switch (plot.kind) {
    case "aurocs":
      return drawAurocs(plot.rows);
    case "roc":
      return drawRoc(plot);
    case "histogram":
      return drawHistogram(plot);
    case "scatter":
      return drawScatter(plot, editor);
    case "layers":
      return drawLayers(plot);
    case "logit lens":
      return drawLogitLens(plot);
    case "heat map":
      return drawHeatMap(plot);
  }
}
