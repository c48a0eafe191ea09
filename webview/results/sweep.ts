import { area, extent, line, min } from "d3";
import { type Method, METHODS, type Sweep } from "../../src/protocol/report";
import { METHOD_NAMES } from "../../src/protocol/results";
import { describeSize, formatEstimate, formatFigure } from "../../src/protocol/wording";
import { element } from "../element";
import { renderCaveats, disclosure, type Editor, faint, section, table } from "../parts";
import { figure, type LegendEntry, path, plot, text } from "../plot";

const STYLES: Record<Method, string> = { logistic: "for", difference: "against dashed" };
const BOX = { width: 600, height: 340, left: 48, right: 104 };
const LINE_HEIGHT = 13;

export function renderSweep(sweep: Sweep, editor?: Editor): HTMLElement[] {
  return [...renderSweepSummary(sweep), renderCaveats(sweep, editor), ...renderSweepSections(sweep, editor)];
}

export function renderSweepSummary(sweep: Sweep): HTMLElement[] {
  const verdicts = METHODS.map((method) =>
    element("p", { class: "verdict" }, `${METHOD_NAMES[method]}: ${sweep.chosen[method].verdict}`),
  );
  return [...verdicts, faint(`${describeSize(sweep)}. ${sweep.setup}`)];
}

export function renderSweepSections(sweep: Sweep, editor?: Editor): HTMLElement[] {
  const { layers, chosen, controls } = sweep;
  const choices = table(METHODS, [
    { title: "Method", cell: (method) => METHOD_NAMES[method] },
    { title: "AUROC (95 % interval)", cell: (method) => formatEstimate(chosen[method]), style: "number" },
    { title: "Layer in each fold", cell: (method) => chosen[method].layersByFold.join(", ") },
    {
      title: "To train on",
      cell: (method) =>
        editor?.button(`Layer ${chosen[method].layer}…`, { kind: "train at layer", method }) ?? chosen[method].hook,
    },
  ]);
  const numbers = table(layers, [
    { title: "Hook", cell: ({ hook }) => hook },
    ...METHODS.map((method) => ({
      title: METHOD_NAMES[method],
      cell: (layer: Sweep["layers"][number]) => formatEstimate(layer[method]),
      style: "number" as const,
    })),
  ]);
  const described = table(Object.values(controls), [
    { title: "Control", cell: ({ title }) => title },
    { title: "AUROC (95 % interval)", cell: formatEstimate, style: "number" },
    { title: "What it is", cell: ({ description }) => description, style: "prose" },
  ]);
  return [
    section("AUROC by layer", renderChart(sweep), disclosure("The numbers", false, numbers)),
    section("With the layer chosen inside the folds", choices),
    section("Controls", described),
  ];
}

function renderChart({ layers, chosen, controls }: Sweep): HTMLElement {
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
