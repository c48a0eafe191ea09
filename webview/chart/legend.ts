import { type ChartData, type Group, label, shaded, stroked } from "./frame";
import { CONTEXT_DASHES, JOIN_DASHES, SPAN_OPACITY, STRONGEST_OPACITY } from "./landmarks";
import { BAND_OPACITY } from "./panels";
import { featureStroke, type Stroke, type Theme } from "./theme";

type Entry = readonly [text: string, drawKey: (group: Group) => unknown];

const ROW = 18;
const KEY = 16;

/** Draws the legend inside the SVG, so that an export has it, and returns its height. */
export function drawLegend(group: Group, data: ChartData, theme: Theme, width: number): number {
  let [x, y] = [0, ROW / 2];
  for (const [text, drawKey] of buildLegendEntries(data, theme)) {
    const entry = group.append("g");
    drawKey(entry);
    const length =
      KEY +
      5 +
      (label(entry, text, KEY + 5, 4, theme.text)
        .node()
        ?.getComputedTextLength() ?? 0);
    if (x > 0 && x + length > width) [x, y] = [0, y + ROW];
    entry.attr("transform", `translate(${x},${y})`);
    x += length + 14;
  }
  return y + ROW / 2;
}

function buildLegendEntries({ summary, tokens, second, effect }: ChartData, theme: Theme): Entry[] {
  const { curve, features, joins, saeContextEnd } = summary;
  const crossing = curve?.firstCrossing;
  const lineKey =
    (stroke: Stroke, width = 1.5) =>
    (group: Group) =>
      stroked(group, `M0,0H${KEY}`, stroke, width);
  const boxKey =
    (colour: string, opacity = 1) =>
    (group: Group) =>
      shaded(group, [3, KEY - 3], [-5, 5], colour, opacity);
  const dotKey = (group: Group) =>
    group
      .append("circle")
      .attr("cx", KEY / 2)
      .attr("r", 4.5)
      .attr("fill", theme.for);
  const entries: (Entry | false | undefined)[] = [
    curve && ["curve", lineKey({ colour: theme.text }, 2)],
    second && [second.title, lineKey({ colour: theme.second }, 2)],
    curve && ["threshold", lineKey({ colour: theme.faint, dashes: "6 4" })],
    tokens.some(({ band }) => band) && ["band of held-out negatives, 5 to 95 %", boxKey(theme.text, 2 * BAND_OPACITY)],
    curve && ["for", boxKey(theme.for)],
    curve && ["against", boxKey(theme.against)],
    curve?.strongestWindow && ["strongest 16 tokens", boxKey(theme.for, 2 * STRONGEST_OPACITY)],
    crossing !== undefined && [
      `first crossing of the ${tokens.at(crossing)?.band ? "band" : "threshold"}, token ${crossing}`,
      dotKey,
    ],
    effect && ["the span left out", boxKey(theme.focus, 2 * SPAN_OPACITY)],
    joins.length > 0 && ["a new context window starts", lineKey({ colour: theme.faint, dashes: JOIN_DASHES })],
    saeContextEnd !== undefined && [
      "end of the SAE's training context",
      lineKey({ colour: theme.faint, dashes: CONTEXT_DASHES }, 2),
    ],
    ...features.map(({ index }, order): Entry => [`#${index}`, lineKey(featureStroke(theme, order), 2)]),
  ];
  return entries.filter((entry) => !!entry);
}
