import { type Hover, MarkupKind } from "vscode-languageserver-types";
import type { TraceAnalysis } from "../../../analysis/trace-analysis";
import { formatScore } from "../../../analysis/wording";
import type { Curve } from "../../../probes/curve";
import type { AtPosition } from "../../../protocol/reading";
import { getErrorMessage } from "../../../store/errors";
import type { Handler } from "../context";
import { describeFeatures, type FeatureTableOptions } from "./feature-table";
import { Withheld } from "../../../session/blind-guard";
import { plain, quoted } from "./markdown";
import { curveInView } from "../readings/presenter";
import { describeDoubt } from "../lenses/summaries";
import { tokensAt } from "../readings/token-ranges";

/** Answers as soon as the token under the mouse has been read. */
export const hover: Handler<AtPosition, Hover | null> = async (context, { textDocument, position }) => {
  const { client, documents, view } = context;
  const { uri } = textDocument;
  // The extension has a button to try again. In other editors, a hover is the only way to ask.
  if (!client.isExtension) documents.readAgain((reading) => reading === documents.getReading(uri) && !!reading.failure);
  const reading = documents.getReading(uri);
  if (!reading) return null;
  try {
    const tokens = tokensAt((await reading.until(() => true)).ranges, position);
    if (tokens.length === 0) return null;
    const tokenized = await reading.until(({ analysis }) => tokens.every((token) => token < analysis.rows.length));
    const { analysis } = tokenized;
    const onShown = (features: readonly number[]) => context.descriptions.lookUp(analysis.lens, features);
    const options = { curve: curveInView(analysis, view), hasLinks: client.isExtension, onShown };
    const parts = await Promise.all(tokens.map((token) => describeToken(analysis, token, options)));
    const value = parts.join("\n\n---\n\n");
    return { contents: { kind: MarkupKind.Markdown, value }, range: tokenized.ranges[tokens[0]] };
  } catch (error) {
    return reading.isCancelled || error instanceof Withheld
      ? null
      : { contents: { kind: MarkupKind.Markdown, value: plain(getErrorMessage(error)) } };
  }
};

/** A hover is not tall, so the features come first, then a line for each probe, and then the rest. */
async function describeToken(analysis: TraceAnalysis, position: number, options: FeatureTableOptions): Promise<string> {
  const { id, place } = analysis.input.tokens[position];
  const title = `${quoted(analysis.getText(position))} · token ${position} · id ${id}`;
  const curves = new Set([options.curve ?? [], analysis.curves].flat());
  const probes = [...curves].flatMap((curve) => describeProbe(analysis, curve, position) ?? []).join("  \n");
  const join = (...paragraphs: (string | false)[]) => [title, ...paragraphs].filter(Boolean).join("\n\n");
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
  return [`${plain(probe.name)} ${formatScore(point.contribution)}`, soFar, describeDoubt(probe, analysis)]
    .filter(Boolean)
    .join(" · ");
}
