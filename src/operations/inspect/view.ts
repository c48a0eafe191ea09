import { type ColourScales, intensity } from "../../analysis/colour-scales";
import type { FeatureShare } from "../../analysis/explain/explain-trace";
import { summariseFeature } from "../../analysis/features/summary";
import { strongestFeatures } from "../../analysis/inspection";
import { computeTintStrength } from "../../analysis/presenting/predictions";
import type { TraceAnalysis } from "../../analysis/trace-analysis";
import { describeFit, describeVerdict, formatScore } from "../../analysis/wording";
import type { Curve } from "../../probes/curve";
import type { ModelTint } from "../../protocol/reading";
import type { ResultPage, Section } from "../../protocol/sections";
import { formatFigure, showOnOneLine, withSource } from "../../protocol/wording";
import type { Trace } from "../../traces/trace";
import { group, paragraph, table, type TableColumn } from "../shared/sections";
import type { Legend } from "./spec";

const BARS = "▁▂▃▄▅▆▇█";
const CURVE_COLUMNS = 48;
const HIGHEST_TOKENS = 5;
const HIGHEST = { surprisal: "Most surprising tokens:", kl: "Highest KL:", distance: "Largest distance:" };

interface Look {
  readonly scales: ColourScales;
  readonly top: number;
  /** In place of the first probe. */
  readonly tint?: ModelTint;
  /** Those that add most to the first probe, or take most from it. */
  readonly drivers: readonly Pick<FeatureShare, "index" | "contribution">[];
}

export function viewTrace(
  { id, label }: Trace,
  analysis: TraceAnalysis,
  { scales, top, tint, drivers }: Look,
): Section[] {
  const { fit, curves, lens } = analysis;
  const features = table(strongestFeatures(analysis, top > 0 ? top : Infinity), [
    { title: "", cell: ({ index }) => `#${index}`, style: "number" },
    { title: "", cell: ({ activation }) => activation.toFixed(1), style: "number" },
    { title: "", cell: ({ position }) => `on "${analysis.getText(position)}"` },
    { title: "", cell: ({ index }) => withSource(summariseFeature(lens, index)), style: "prose" },
  ]);
  const adding = table(drivers, [
    { title: "", cell: ({ index }) => `#${index}`, style: "number" },
    { title: "", cell: ({ contribution }) => formatScore(contribution), style: "number" },
    { title: "", cell: ({ index }) => withSource(summariseFeature(lens, index)), style: "prose" },
  ]);
  return [
    group(
      `Trace ${id}${label === null ? "" : ` · ${String(label)}`}`,
      tintText(analysis, scales, tint),
      paragraph(""),
      ...(tint ? [listHighest(analysis, tint)] : []),
      ...curves.map((curve) => paragraph(`${sparkline(curve)} ${curve.probe.name} ${describeVerdict(curve)}`)),
      group(`Features that count most for ${showOnOneLine(curves.at(0)?.probe.name ?? "")}:`, adding),
      ...(fit ? [group(`Strongest features (${describeFit(fit)}):`, features)] : []),
    ),
  ];
}

export function view({ probe, scale, evidence }: Legend): ResultPage {
  const buildLegend = (low: string, strengths: readonly number[], high: string): Section[] => {
    const swatches = strengths.map((strength) => ({ text: "   ", strength }));
    return [{ kind: "tinted", isLegend: true, spans: [{ text: `${low} ` }, ...swatches, { text: ` ${high}` }] }];
  };
  const ofProbe =
    probe === undefined ? [] : buildLegend("against", [-1, -0.5, 0, 0.5, 1], `for ${showOnOneLine(probe)}`);
  const legend = scale ? buildLegend(scale.low, [0, 0.25, 0.5, 0.75, 1], `${scale.high} · ${scale.measure}`) : ofProbe;
  return { title: "Traces", sections: [...legend, ...evidence.map((line) => paragraph(line))] };
}

/** It says what the tint does, for a terminal without colours. */
function listHighest(analysis: TraceAnalysis, tint: ModelTint): Section {
  const highest = (analysis.predictions?.tokens ?? [])
    .map((prediction, position) => ({ ...prediction, position, value: prediction[tint] ?? null }))
    .filter(({ position, value }) => value !== null && analysis.isOrdinary(position))
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0))
    .slice(0, HIGHEST_TOKENS);
  const columns: TableColumn<(typeof highest)[number]>[] = [
    { title: "", cell: ({ value }) => formatFigure(value, 2), style: "number" },
    { title: "", cell: ({ position }) => `on "${analysis.getText(position)}"` },
    { title: "", cell: ({ position }) => `token ${position}` },
    {
      title: "",
      cell: ({ predicted, other }) =>
        `expected "${predicted[0].text}"${other ? `, and the other model "${other.predicted[0].text}"` : ""}`,
    },
  ];
  return group(HIGHEST[tint], table(highest, columns));
}

function tintText(analysis: TraceAnalysis, scales: ColourScales, tint?: ModelTint): Section {
  const { input, curves } = analysis;
  const curve = curves.at(0);
  let shown = 0;
  const spans = input.tokens.map(({ span, place }, position) => {
    // Tokens that share a character show it once.
    const text = input.text.slice(Math.max(shown, span.start), span.end);
    shown = span.end;
    if (tint) return { text, isFaint: !place, strength: place && computeTintStrength(analysis, position, tint) };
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
