import type { Curve } from "../../probes/curve";
import { formatPercentile } from "../../protocol/wording";
import type { TraceAnalysis } from "../trace-analysis";
import { formatScore } from "../wording";
import { describeFeatures, type FeatureTableOptions } from "./feature-table";
import { plain, quoted } from "./markdown";
import { describePrediction } from "./predictions";
import { describeDoubt } from "./probe-summary";

/** A hover's Markdown. @param positions Several, where a character such as an emoji is split across tokens. */
export async function describeTokens(
  analysis: TraceAnalysis,
  positions: readonly number[],
  options: FeatureTableOptions,
): Promise<string> {
  const parts = await Promise.all(positions.map((position) => describeToken(analysis, position, options)));
  return parts.join("\n\n---\n\n");
}

/** A hover is not tall, so the features come first, then a line for each probe, and then the rest. */
async function describeToken(analysis: TraceAnalysis, position: number, options: FeatureTableOptions): Promise<string> {
  const { id, place } = analysis.input.tokens[position];
  const title = `${quoted(analysis.getText(position))} · token ${position} · id ${id}`;
  const curves = new Set([options.curve ?? [], analysis.curves].flat());
  const probes = [...curves].flatMap((curve) => describeProbe(analysis, curve, position) ?? []).join("  \n");
  const prediction = describePrediction(analysis, position);
  const join = (...paragraphs: (string | false)[]) => [title, prediction, ...paragraphs].filter(Boolean).join("\n\n");
  if (analysis.isSink(position)) {
    const sink = position === 0 ? "Position 0" : "An attention sink";
    return join(`${sink} is not scored: its activations are unlike those of other tokens.`, probes);
  }
  const { table, details } = await describeFeatures(analysis, position, options);
  return join(table, probes || (curves.size > 0 && `A ${place?.role ?? "template"} turn is not scored.`), ...details);
}

function describeProbe(analysis: TraceAnalysis, curve: Curve, position: number): string | undefined {
  const point = curve.at(position);
  if (!point) return undefined;
  const { probe } = curve;
  const soFar = `so far ${formatScore(point.value)}, ${point.value > probe.threshold ? "above" : "below"} threshold`;
  const percentile = analysis.isComplete ? curve.percentile : null;
  const place = percentile !== null && `trace at percentile ${formatPercentile(percentile)}`;
  return [`${plain(probe.name)} ${formatScore(point.contribution)}`, soFar, place, describeDoubt(probe, analysis)]
    .filter(Boolean)
    .join(" · ");
}
