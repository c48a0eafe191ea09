import { axisBottom, create, extent, scaleLinear } from "d3";
import type { SpanEffect } from "../../src/protocol/explain";
import { element } from "../element";
import { signed } from "../format";

const [WIDTH, HEIGHT] = [460, 78];
const ROWS = { chosen: 10, random: 30, axis: 42 };
const LEFT = 96;

/** The change that leaving out the chosen span makes, above those of the random spans. */
export function renderSpanEffect({ sentence, change, randomChanges }: SpanEffect): Element[] {
  const [low = 0, high = 0] = extent([0, change, ...randomChanges]);
  const x = scaleLinear([low, high], [LEFT, WIDTH - 24]).nice(5);
  const svg = create("svg").attr("viewBox", [0, 0, WIDTH, HEIGHT]).attr("role", "img").attr("aria-label", sentence);
  const text = (words: string, across: number, down: number, anchor: string) =>
    svg.append("text").attr("x", across).attr("y", down).attr("text-anchor", anchor).text(words);
  const row = (name: "chosen" | "random", title: string, changes: readonly number[]) => {
    text(title, LEFT - 12, ROWS[name] + 4, "end");
    const dots = svg.append("g").attr("class", name).selectAll().data(changes).join("circle");
    dots.attr("cx", x).attr("cy", ROWS[name]).attr("r", 4.5).append("title").text(signed);
  };

  svg
    .append("path")
    .attr("class", "zero")
    .attr("d", `M${x(0)},0V${ROWS.axis}`);
  row("chosen", "this span", [change]);
  row("random", "random spans", randomChanges);
  svg.append("g").attr("transform", `translate(0,${ROWS.axis})`).call(axisBottom(x).ticks(5).tickSizeOuter(0));
  text("change in the score when the span is left out", (LEFT + WIDTH) / 2, HEIGHT - 4, "middle");
  return [element("p", {}, sentence), ...svg.nodes()];
}
