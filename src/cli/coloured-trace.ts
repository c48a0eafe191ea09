import chalk from "chalk";
import type { Analyser } from "../analysis/analyser";
import { type ColourScales, intensity } from "../analysis/colour-scales";
import { summariseFeature } from "../analysis/features/summary";
import { strongestFeatures } from "../analysis/inspection";
import type { TraceAnalysis } from "../analysis/trace-analysis";
import {
  describeEvidence,
  describeFit,
  describeReader,
  describeVerdict,
  showControls,
  showOnOneLine,
} from "../analysis/wording";
import type { Curve } from "../probes/curve";
import { withSource } from "../protocol/wording";
import type { Trace } from "../traces/trace";

const ORANGE = [255, 150, 40];
const BLUE = [90, 165, 255];
const GREY = 225;
const BARS = "▁▂▃▄▅▆▇█";
const CURVE_COLUMNS = 48;

export function describeTrace(
  { id, label }: Trace,
  analysis: TraceAnalysis,
  scales: ColourScales,
  top: number,
): string {
  const { fit, curves, lens } = analysis;
  const features = strongestFeatures(analysis, top > 0 ? top : Infinity).map(({ index, activation, position }) => {
    const description = withSource(summariseFeature(lens, index));
    const line = `${`#${index}`.padStart(7)} ${activation.toFixed(1).padStart(6)} on "${analysis.getText(position)}"`;
    return `${showOnOneLine(line).padEnd(34)} ${chalk.dim(description)}`;
  });
  return [
    chalk.bold(showOnOneLine(`Trace ${id}${label === null ? "" : ` · ${String(label)}`}`)),
    tintedText(analysis, scales).trimEnd(),
    "",
    ...curves.map(
      (curve) => `${sparkline(curve)} ${chalk.bold(showOnOneLine(curve.probe.name))} ${describeVerdict(curve)}`,
    ),
    ...(fit && features.length > 0 ? [`Strongest features (${describeFit(fit)}):`, ...features] : []),
    "",
  ].join("\n");
}

export function describeLegend({ probes, lens }: Analyser): string {
  const swatches = [-1, -0.5, 0, 0.5, 1].map((strength) => tint("   ", strength)).join("");
  const legend =
    probes.length > 0 && chalk.level > 0 ? [`against ${swatches} for ${showOnOneLine(probes[0].name)}`] : [];
  const evidence = probes.map((probe) => `${probe.name}: ${describeEvidence(probe)}`);
  return [...legend, ...[...evidence, describeReader(lens)].map(showOnOneLine)].join("\n");
}

function tintedText({ input, curves }: TraceAnalysis, scales: ColourScales): string {
  const curve = curves.at(0);
  let shown = 0;
  const parts = input.tokens.map(({ span, place }, position) => {
    // Tokens that share a character print it once.
    const text = showControls(input.text.slice(Math.max(shown, span.start), span.end));
    shown = span.end;
    const point = curve?.at(position);
    if (!curve || !point) return place ? text : chalk.dim(text);
    return tint(text, intensity(point.contribution - curve.neutral, scales.ofProbe(curve.probe.name)));
  });
  return parts.join("");
}

/** Black on a light tint, which reads the same in a light and a dark terminal. */
function tint(text: string, strength: number): string {
  const [red, green, blue] = (strength > 0 ? ORANGE : BLUE).map((full) =>
    Math.round(GREY + (full - GREY) * Math.abs(strength)),
  );
  return chalk.black.bgRgb(red, green, blue)(text);
}

function sparkline({ points }: Curve): string {
  const columns = Math.min(CURVE_COLUMNS, points.length);
  const values = Array.from(
    { length: columns },
    (_, column) => points[Math.ceil(((column + 1) * points.length) / columns) - 1].value,
  );
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return values
    .map((value) => BARS[Math.round(((value - low) / (high - low || 1)) * (BARS.length - 1))])
    .join("")
    .padEnd(CURVE_COLUMNS);
}
