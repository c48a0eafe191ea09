import { line, max } from "d3";
import type { AurocRow, Plot } from "../../../src/protocol/plots";
import type { Histogram } from "../../../src/protocol/report";
import { formatQuantity, formatEstimate, formatFigure, formatInterval } from "../../../src/protocol/wording";
import { signed } from "../../format";
import { figure, path, plot, strip, text } from "../../plot";

const SQUARE = { width: 280, height: 270, left: 48, right: 12 };
const ROW = 24;

/** Each AUROC with its interval, the probe's first. */
export function drawAurocs(all: readonly AurocRow[]): HTMLElement {
  const rows = all.flatMap((row) => (row.auroc === null ? [] : [{ ...row, auroc: row.auroc }]));
  const box = { width: 600, height: 50 + ROW * rows.length, left: 136, right: 156 };
  const description = rows.map((row) => `${row.title} ${formatEstimate(row)}`).join(", ");
  const { svg, x, top, bottom } = strip(description, box, { title: "AUROC", domain: [0, 1] });
  path(svg, `M${x(0.5)},${top}V${bottom}`, "rule");
  rows.forEach(({ title, auroc, interval, spread }, index) => {
    const y = top + ROW * (index + 0.5);
    const [role, bounds] = [index === 0 ? "for" : "plain", spread ?? interval];
    if (bounds) path(svg, `M${x(bounds[0])},${y}H${x(bounds[1])}`, `${spread ? "spread" : "line"} ${role}`);
    svg.append("circle").attr("class", `dot ${role}`).attr("cx", x(auroc)).attr("cy", y).attr("r", 4);
    text(svg, title, box.left - 10, y + 4, "end").classed("strong", index === 0);
    const numbers = bounds ? `${formatFigure(auroc)} (${formatInterval(bounds)})` : formatFigure(auroc);
    text(svg, numbers, x(1) + 12, y + 4, "start").classed("strong", index === 0);
  });
  return figure(svg, [
    ["95 % interval", "line plain"],
    ["spread of many draws", "spread plain"],
    ["chance", "rule"],
  ]);
}

export function drawRoc({ points, label }: Extract<Plot, { kind: "roc" }>): HTMLElement {
  const { svg, x, y } = plot(
    "The ROC curve",
    SQUARE,
    { title: "false positive rate", domain: [0, 1] },
    { title: "true positive rate", domain: [0, 1] },
  );
  path(svg, `M${x(0)},${y(0)}L${x(1)},${y(1)}`, "rule");
  path(svg, line()(points.map(([across, up]) => [x(across), y(up)])), "roc line for");
  return figure(svg, [
    [label, "line for"],
    ["chance", "rule"],
  ]);
}

export function drawHistogram({ bins, measure, threshold }: Histogram): HTMLElement {
  const tallest = max(bins, ({ positives, negatives }) => Math.max(positives, negatives)) ?? 1;
  const [low, high] = [bins.at(0)?.from ?? threshold, bins.at(-1)?.to ?? threshold];
  const { svg, x, y, top, bottom } = plot(
    "The scores of positive and of negative traces",
    SQUARE,
    { title: measure, domain: [Math.min(low, threshold), Math.max(high, threshold)] },
    { title: "traces", domain: [0, 1.05 * tallest], isWhole: true },
  );
  for (const { from, to, positives, negatives } of bins) {
    const half = (x(to) - x(from) - 1) / 2;
    const bar = (amount: number, noun: string, left: number, classes: string) =>
      path(svg, `M${left},${bottom}V${y(amount)}h${half}V${bottom}Z`, classes)
        .append("title")
        .text(`${formatQuantity(amount, noun)} from ${signed(from)} to ${signed(to)}`);
    if (negatives > 0) bar(negatives, "negative", x(from) + 0.5, "hollow against");
    if (positives > 0) bar(positives, "positive", x(from) + 0.5 + half, "solid for");
  }
  path(svg, `M${x(threshold)},${top}V${bottom}`, "rule");
  return figure(svg, [
    ["positive", "solid for"],
    ["negative", "hollow against"],
    ["threshold", "rule"],
  ]);
}
