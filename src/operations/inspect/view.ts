import { type ColourScales, intensity } from "../../analysis/colour-scales";
import { summariseFeature } from "../../analysis/features/summary";
import { strongestFeatures } from "../../analysis/inspection";
import type { TraceAnalysis } from "../../analysis/trace-analysis";
import { describeFit, describeVerdict } from "../../analysis/wording";
import type { Curve } from "../../probes/curve";
import type { ResultPage, Section } from "../../protocol/sections";
import { showOnOneLine, withSource } from "../../protocol/wording";
import type { Trace } from "../../traces/trace";
import { group, paragraph, table } from "../shared/sections";
import type { Legend } from "./spec";

const BARS = "▁▂▃▄▅▆▇█";
const CURVE_COLUMNS = 48;
const SWATCHES = [-1, -0.5, 0, 0.5, 1].map((strength) => ({ text: "   ", strength }));

export function viewTrace({ id, label }: Trace, analysis: TraceAnalysis, scales: ColourScales, top: number): Section[] {
  const { fit, curves, lens } = analysis;
  const features = table(strongestFeatures(analysis, top > 0 ? top : Infinity), [
    { title: "", cell: ({ index }) => `#${index}`, style: "number" },
    { title: "", cell: ({ activation }) => activation.toFixed(1), style: "number" },
    { title: "", cell: ({ position }) => `on "${analysis.getText(position)}"` },
    { title: "", cell: ({ index }) => withSource(summariseFeature(lens, index)), style: "prose" },
  ]);
  return [
    group(
      `Trace ${id}${label === null ? "" : ` · ${String(label)}`}`,
      tintText(analysis, scales),
      paragraph(""),
      ...curves.map((curve) => paragraph(`${sparkline(curve)} ${curve.probe.name} ${describeVerdict(curve)}`)),
      ...(fit ? [group(`Strongest features (${describeFit(fit)}):`, features)] : []),
    ),
  ];
}

export function view({ probe, evidence }: Legend): ResultPage {
  const legend: Section[] =
    probe === undefined
      ? []
      : [
          {
            kind: "tinted",
            isLegend: true,
            spans: [{ text: "against " }, ...SWATCHES, { text: ` for ${showOnOneLine(probe)}` }],
          },
        ];
  return { title: "Traces", sections: [...legend, ...evidence.map((line) => paragraph(line))] };
}

function tintText({ input, curves }: TraceAnalysis, scales: ColourScales): Section {
  const curve = curves.at(0);
  let shown = 0;
  const spans = input.tokens.map(({ span, place }, position) => {
    // Tokens that share a character show it once.
    const text = input.text.slice(Math.max(shown, span.start), span.end);
    shown = span.end;
    const point = curve?.at(position);
    if (!curve || !point) return { text, isFaint: !place };
    return { text, strength: intensity(point.contribution - curve.neutral, scales.ofProbe(curve.probe.name)) };
  });
  return { kind: "tinted", spans };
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
