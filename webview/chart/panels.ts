/** The plots that are stacked over one axis of token positions. */
import { area, axisLeft, curveStepAfter, extent, line, type ScaleLinear, scaleLinear, sum } from "d3";
import type { SecondCurve } from "../../src/protocol/explain";
import type { CurveSummary } from "../../src/protocol/reading";
import { type Frame, type Group, label, stroked } from "./frame";
import { type Sample, buildSeries, thin } from "./series";
import { featureStroke } from "./theme";

type Scale = ScaleLinear<number, number>;

interface Panel {
  readonly name: string;
  readonly axisTitle: string;
  /** Its share of the height. */
  readonly weight: number;
  /** The vertical axis covers all of these, whatever the zoom. */
  readonly values: readonly number[];
  readonly draw: (group: Group, y: Scale) => void;
}

const GAP = 22;
export const BAND_OPACITY = 0.13;

/** At this height for each unit of its weight, the smallest plot has room for its ticks and for a word of its title. */
const LEAST_UNIT = 19;
const TITLE_LINE = 12;

function listPanels(frame: Frame): Panel[] {
  const { curve, features } = frame.summary;
  const { second } = frame;
  return [
    ...(curve ? [curvePanel(frame, curve)] : []),
    // Another probe's scores are on another scale, so they get an axis of their own.
    ...(second && !second.isSameProbe ? [secondPanel(frame, second)] : []),
    ...(curve ? [tokenPanel(frame, curve)] : []),
    ...(features.length > 0 ? [featurePanel(frame)] : []),
  ];
}

/** @returns The least height that the plots need. */
export function drawPanels(plot: Group, axes: Group, frame: Frame): number {
  const panels = listPanels(frame);
  const [gaps, weights] = [GAP * (panels.length - 1), sum(panels, ({ weight }) => weight)];
  const unit = (frame.bottom - frame.top - gaps) / weights;
  let top = frame.top;
  for (const { name, axisTitle, weight, values, draw } of panels) {
    const bottom = top + weight * unit;
    const [low = 0, high = 0] = extent(values);
    const margin = (high - low || 1) * 0.05;
    const y = scaleLinear([low === 0 ? 0 : low - margin, high + margin], [bottom, top]);
    const axis = axisLeft(y)
      .ticks(Math.max(3, (bottom - top) / 45))
      .tickSize(frame.left - frame.right)
      .tickPadding(6);
    const ticks = axes
      .append("g")
      .attr("transform", `translate(${frame.left},0)`)
      .call(axis)
      .attr("font-size", null)
      .attr("font-family", null);
    ticks.select(".domain").remove();
    ticks.selectAll("line").attr("opacity", 0.15);
    drawAxisTitle(axes, axisTitle, [top, bottom], frame.theme.text);
    stroked(axes, `M${frame.left},${top}V${bottom}H${frame.right}`, { colour: frame.theme.faint });
    draw(plot.append("g").attr("class", name), y);
    top = bottom + GAP;
  }
  return gaps + weights * LEAST_UNIT;
}

/** A title that is longer than its plot is tall takes a second line for its last word. */
function drawAxisTitle(axes: Group, title: string, [top, bottom]: readonly number[], colour: string): void {
  const group = axes
    .append("g")
    .attr("class", "axis-title")
    .attr("transform", "rotate(-90)")
    .attr("text-anchor", "middle");
  const write = (text: string, line: number) => label(group, text, -(top + bottom) / 2, 10 + line * TITLE_LINE, colour);
  const whole = write(title, 0.5);
  if ((whole.node()?.getComputedTextLength() ?? 0) <= bottom - top + GAP / 2) return;
  whole.remove();
  title.split(/ (?=\S+$)/).forEach(write);
}

const visible = ({ x, left, right }: Frame, samples: readonly Sample[]) => thin(samples, x, left, right);
const buildPath = ({ x }: Frame, y: Scale) =>
  line<Sample>(
    ([position]) => x(position),
    ([, value]) => y(value),
  );

function curvePanel(frame: Frame, { threshold, firstCrossing }: CurveSummary): Panel {
  const { theme, x, tokens, second } = frame;
  const samples = buildSeries(tokens, (token) => token.curve);
  const others = second?.isSameProbe ? buildSamples(second) : [];
  const bands = tokens.flatMap(({ band }) => (band ? [band.low, band.high] : []));
  return {
    name: "curve",
    axisTitle: "score so far",
    weight: 5,
    values: [threshold, ...bands, ...[...samples, ...others].map(([, value]) => value)],
    draw(group, y) {
      if (bands.length > 0) drawBand(group, frame, y);
      drawThreshold(group, frame, y(threshold));
      if (others.length > 0) drawCurve(group, frame, y, others, theme.second).attr("class", "second");
      drawCurve(group, frame, y, samples, theme.text);
      const crossed = firstCrossing === undefined ? undefined : tokens.at(firstCrossing)?.curve;
      if (firstCrossing === undefined || crossed === undefined) return;
      const dot = group
        .append("circle")
        .attr("class", "first-crossing")
        .attr("cx", x(firstCrossing))
        .attr("cy", y(crossed));
      dot.attr("r", 5.5).attr("fill", theme.for).attr("stroke", theme.background).attr("stroke-width", 1.5);
    },
  };
}

function secondPanel(frame: Frame, second: SecondCurve): Panel {
  const samples = buildSamples(second);
  return {
    name: "second-curve",
    axisTitle: "second lens",
    weight: 4,
    values: [second.threshold, ...samples.map(([, value]) => value)],
    draw(group, y) {
      drawThreshold(group, frame, y(second.threshold));
      drawCurve(group, frame, y, samples, frame.theme.second).attr("class", "second");
    },
  };
}

function buildSamples({ values }: SecondCurve): Sample[] {
  return buildSeries(values, (value) => value ?? undefined);
}

/** In steps, since the score holds until the next scored token. */
function drawCurve(group: Group, frame: Frame, y: Scale, samples: readonly Sample[], colour: string) {
  return stroked(group, buildPath(frame, y).curve(curveStepAfter)(visible(frame, samples)) ?? "", { colour }, 1.75);
}

function drawThreshold(group: Group, { left, right, theme }: Frame, height: number): void {
  stroked(group, `M${left},${height}H${right}`, { colour: theme.faint, dashes: "6 4" }).attr("class", "threshold");
}

function drawBand(group: Group, frame: Frame, y: Scale): void {
  const { tokens, x, theme } = frame;
  const highs = buildSeries(tokens, ({ band }) => band?.high);
  const outline = area<Sample>(
    ([position]) => x(position),
    ([position, high]) => y(tokens[position].band?.low ?? high),
    ([, high]) => y(high),
  ).curve(curveStepAfter);
  group
    .append("path")
    .attr("class", "band")
    .attr("d", outline(visible(frame, highs)))
    .attr("fill", theme.text)
    .attr("opacity", BAND_OPACITY);
}

function tokenPanel(frame: Frame, { measure, neutral }: CurveSummary): Panel {
  const { theme, x, tokens } = frame;
  const samples = buildSeries(tokens, (token) => token.contribution);
  return {
    name: "token-scores",
    axisTitle: measure,
    weight: 3,
    values: [neutral, ...samples.map(([, value]) => value)],
    draw(group, y) {
      const width = Math.max(1, 0.8 * (x(1) - x(0)));
      const shown = visible(frame, samples).filter(
        ([position]) => x(position) > frame.left - width && x(position) < frame.right + width,
      );
      for (const [colour, side] of [
        [theme.against, -1],
        [theme.for, 1],
      ] as const) {
        const bars = shown.filter(([, value]) => Math.sign(value - neutral) === side);
        stroked(
          group,
          bars.map(([position, value]) => `M${x(position)},${y(neutral)}V${y(value)}`).join(""),
          { colour },
          width,
        );
      }
    },
  };
}

function featurePanel(frame: Frame): Panel {
  const all = frame.summary.features.map((_, order) =>
    buildSeries(frame.tokens, (token) => token.features?.[order] ?? 0),
  );
  return {
    name: "features",
    axisTitle: "feature activation",
    weight: 3,
    values: [0, ...all.flat().map(([, value]) => value)],
    draw(group, y) {
      all.forEach((samples, order) =>
        stroked(group, buildPath(frame, y)(visible(frame, samples)) ?? "", featureStroke(frame.theme, order), 1.5),
      );
    },
  };
}
