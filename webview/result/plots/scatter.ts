/** A scatter plot holds its own legend, so that it stands alone as a file. */
import { max, min, symbol, symbolsFill } from "d3";
import type { Scatter, ScatterAxis } from "../../../src/protocol/plots";
import { formatFigure } from "../../../src/protocol/wording";
import { element } from "../../element";
import type { Editor } from "../editor";
import { path, plot, type Svg, text } from "../../plot";
import { standaloneSvg } from "./standalone-svg";

const BOX = { width: 280, height: 240, left: 48, right: 16 };
const LINE_HEIGHT = 15;
/** A point's number goes on its left where another point is this near on its right. */
const CROWDED = 22;
const TOO_LONG = /^(.{31}).{2,}$/su;

export function drawScatter(scatter: Scatter, editor?: Editor): HTMLElement {
  const { title } = scatter;
  const node = drawPoints(scatter).node() as SVGSVGElement;
  const save = () => editor?.send({ kind: "save plot", name: title.toLowerCase(), svg: standaloneSvg(node) });
  return element(
    "figure",
    { class: "scatter" },
    element("h3", {}, title),
    node,
    editor?.button("Save as SVG…", save) ?? "",
  );
}

function drawPoints({ title, across, up, points: all }: Scatter): Svg {
  const points = all.flatMap(({ right, high, ...point }, at) =>
    right === null || high === null ? [] : [{ ...point, at, right, high }],
  );
  const { svg, x, y } = plot(
    `${title}. The tables have the numbers.`,
    BOX,
    {
      title: across.title,
      domain: computeDomain(
        across,
        points.map(({ right }) => right),
      ),
    },
    {
      title: up.title,
      domain: computeDomain(
        up,
        points.map(({ high }) => high),
      ),
    },
  );
  if (up.chance) {
    path(svg, `M${BOX.left},${y(up.chance)}H${BOX.width - BOX.right}`, "rule");
    text(svg, "chance", BOX.left + 4, y(up.chance) - 4, "start");
  }
  for (const { name, at, right, high, interval, rightInterval } of points) {
    const bars = [
      interval && `M${x(right)},${y(interval[0])}V${y(interval[1])}`,
      rightInterval && `M${x(rightInterval[0])},${y(high)}H${x(rightInterval[1])}`,
    ];
    for (const bar of bars) if (bar) path(svg, bar, `spread ${pickColour(at)}`).style("stroke-width", 3);
    mark(svg, at, x(right), y(high))
      .classed("point", true)
      .append("title")
      .text(`${name}: ${formatFigure(right)}, ${formatFigure(high)}`);
    const isCrowded = points.some(
      (other) => other.right > right && Math.hypot(x(other.right) - x(right), y(other.high) - y(high)) < CROWDED,
    );
    text(svg, String(at + 1), x(right) + (isCrowded ? -8 : 8), y(high) + 4, isCrowded ? "end" : "start");
  }

  all.forEach(({ name }, at) => {
    const line = BOX.height + LINE_HEIGHT * (at + 1);
    const isDrawn = points.some((point) => point.at === at);
    const short = name.replace(TOO_LONG, "$1…");
    if (isDrawn) mark(svg, at, 8, line - 4);
    text(svg, `${at + 1}  ${short}${!isDrawn ? " (no figure)" : at === 0 ? " (reference)" : ""}`, 20, line, "start");
  });
  return svg.attr("viewBox", [0, 0, BOX.width, BOX.height + LINE_HEIGHT * (all.length + 0.5)]);
}

/** From 0, so that small differences look small. */
function computeDomain({ top }: ScatterAxis, values: readonly number[]): [number, number] {
  return [1.1 * Math.min(0, min(values) ?? 0), top ? 1.04 * top : 1.1 * (max(values) ?? 0) || 1];
}

const pickColour = (at: number) => (at === 0 ? "for" : "against");

function mark(svg: Svg, at: number, x: number, y: number) {
  const outline = symbol(symbolsFill[at % symbolsFill.length], 56)();
  return path(svg, outline, `dot ${pickColour(at)}`).attr("transform", `translate(${x},${y})`);
}
