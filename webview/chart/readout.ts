import { format } from "d3";
import { element } from "../element";
import { signed } from "../format";
import type { ChartData } from "./frame";

const TOKENS_AROUND = 7;
const unsigned = format(".3~r");

/** One token in its context, and its numbers. */
export function renderReadout({ tokens, summary, second }: ChartData, position: number | undefined): HTMLElement[] {
  const token = position === undefined ? undefined : tokens.at(position);
  if (position === undefined || !token) {
    return [
      element(
        "div",
        { class: "faint" },
        "Point at a token to read it, and click to go there. Scroll to zoom, and drag to pan.",
      ),
    ];
  }
  const getText = (from: number, to: number) =>
    tokens
      .slice(Math.max(0, from), to)
      .map(({ text }) => text.replace(/\r?\n/g, "↵"))
      .join("");
  const { curve, contribution, band, features = [] } = token;
  const other = second?.values.at(position) ?? undefined;
  const numbers = [
    `token ${position}`,
    curve === undefined || contribution === undefined
      ? "not scored"
      : `score so far ${signed(curve)} · ${summary.curve?.measure ?? ""} ${signed(contribution)}`,
    ...(band ? [`negatives ${signed(band.low)} to ${signed(band.high)}`] : []),
    ...(other === undefined ? [] : [`second lens ${signed(other)}`]),
    ...features.map((activation, order) => `#${summary.features[order].index} ${unsigned(activation)}`),
  ];
  const context = [
    getText(position - TOKENS_AROUND, position),
    element("mark", {}, getText(position, position + 1)),
    getText(position + 1, position + 1 + TOKENS_AROUND),
  ];
  return [element("div", { class: "context" }, ...context), element("div", { class: "faint" }, numbers.join(" · "))];
}
