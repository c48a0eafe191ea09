import { area, extent, line, min } from "d3";
import { type Method, METHOD_NAMES, METHODS, type Sweep } from "../../../src/protocol/report";
import { formatEstimate, formatFigure } from "../../../src/protocol/wording";
import { figure, type LegendEntry, path, plot, text } from "../../plot";

const STYLES: Record<Method, string> = { logistic: "for", difference: "against dashed" };
const BOX = { width: 600, height: 340, left: 48, right: 104 };
const LINE_HEIGHT = 13;

export function drawLayers({ layers, chosen, controls }: Pick<Sweep, "layers" | "chosen" | "controls">): HTMLElement {
  const levels = Object.values(controls)
    .flatMap(({ title, auroc }) => (auroc === null ? [] : [{ title, auroc }]))
    .concat({ title: "chance", auroc: 0.5 })
    .sort((first, second) => second.auroc - first.auroc);
  const lows = layers.flatMap((layer) => METHODS.map((method) => layer[method].interval?.[0] ?? layer[method].auroc));
  const lowest = min([...lows, ...levels.map(({ auroc }) => auroc)], (low) => low) ?? 0;
  const [first = 0, last = 0] = extent(layers, ({ layer }) => layer);
  const { svg, x, y } = plot(
    "AUROC by layer, for both methods. The table below has the numbers.",
    BOX,
    { title: "layer: the block after which the model is read", domain: [first - 0.5, last + 0.5], isWhole: true },
    { title: "AUROC, out of fold", domain: [Math.max(0, lowest - 0.03), 1] },
  );

  let labelled = -Infinity;
  for (const { title, auroc } of levels) {
    path(svg, `M${BOX.left},${y(auroc)}H${BOX.width - BOX.right}`, "rule");
    labelled = Math.max(y(auroc) + 4, labelled + LINE_HEIGHT);
    text(svg, `${title} ${formatFigure(auroc)}`, BOX.width - BOX.right + 6, labelled, "start");
  }
  for (const method of METHODS) {
    const points = layers.flatMap(({ layer, [method]: { auroc, interval } }) =>
      auroc === null ? [] : [{ layer, auroc, interval }],
    );
    type Point = (typeof points)[number];
    const across = ({ layer }: Point) => x(layer);
    const bound = (side: 0 | 1) => (point: Point) => y(point.interval?.[side] ?? point.auroc);
    path(svg, area(across, bound(0), bound(1))(points), `area ${STYLES[method]}`);
    path(svg, line(across, ({ auroc }) => y(auroc))(points), `line ${STYLES[method]}`);
    for (const point of points) {
      const circle = (classes: string, radius: number) =>
        svg
          .append("circle")
          .attr("class", classes)
          .attr("cx", across(point))
          .attr("cy", y(point.auroc))
          .attr("r", radius);
      circle(`dot ${STYLES[method]}`, 3)
        .append("title")
        .text(`${METHOD_NAMES[method]}, layer ${point.layer}: ${formatEstimate(point)}`);
      if (point.layer === chosen[method].layer) circle(`ring ${STYLES[method]}`, 7);
    }
  }
  return figure(svg, [
    ...METHODS.map((method): LegendEntry => [METHOD_NAMES[method], `line ${STYLES[method]}`]),
    ["95 % interval", "area plain"],
    ["the layer to train on", "ring plain"],
    ["controls", "rule"],
  ]);
}
