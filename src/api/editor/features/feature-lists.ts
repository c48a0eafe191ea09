/** The lists of the Features view, and of the pickers. */
import { type Excess, strongerIn } from "../../../analysis/features/differences";
import { scoredPeaks } from "../../../analysis/features/trace-peaks";
import { requireSae } from "../../../analysis/features/index-features";
import { summariseFeature } from "../../../analysis/features/summary";
import type { CompareFeatures, FeaturesAt, ListedFeature, SummariseFeatures } from "../../../protocol/features";
import type { ListFeatures } from "../../../protocol/lsp";
import { formatQuantity, formatActivation, showOnOneLine } from "../../../protocol/wording";
import { type Peak, strongestFirst } from "../../../readings/peaks";
import { range as upTo } from "../../../stats/summary";
import type { RequestHandlerFn } from "../context";
import { featuresAt } from "./at-token";
import { Withheld } from "../../../session/blind-guard";
import type { Tokenized } from "../readings/live-reading";

const LISTED_DIFFERENCES = 12;

export const listFeaturesAt: RequestHandlerFn<typeof FeaturesAt> = async (context, { uri, position }) => {
  const found = await featuresAt(context, uri, position);
  return (
    found?.features.map((peak) => ({
      ...listPeak(peak, found),
      ...summariseFeature(found.analysis.lens, peak.index),
    })) ?? []
  );
};

export const compareFeatures: RequestHandlerFn<typeof CompareFeatures> = async (context, { uri, other }, signal) => {
  const { analysis, ranges } = await context.documents.requireReading(uri).until(() => false);
  const { trace, isHidden } = await context.files.page(other);
  if (isHidden) throw new Withheld();
  const { analyser } = await context.lens.open();
  requireSae(analyser.lens);
  const second = await analyser.analyse(trace.turns, { priority: "screen", signal, probes: [] });
  const row = ({ index, activation, otherActivation, token }: Excess, [own, others]: readonly string[]) => {
    const [high, low] = [activation, otherActivation].map(formatActivation);
    const detail = `Its peak is ${high} in ${own}, on ${quoteToken(token)}, and ${low} in ${others}.`;
    return { index, figure: `+${formatActivation(activation - otherActivation)}`, detail, token: quoteToken(token) };
  };
  const names = ["this trace", showOnOneLine(`trace ${trace.id}`)];
  return {
    here: strongerIn(analysis, second, LISTED_DIFFERENCES).map((excess) => ({
      ...row(excess, names),
      range: ranges[excess.position],
    })),
    there: strongerIn(second, analysis, LISTED_DIFFERENCES).map((excess) => row(excess, names.toReversed())),
  };
};

export const summariseFeatures: RequestHandlerFn<typeof SummariseFeatures> = async (context, { features, dataset }) => {
  if (dataset !== undefined) await context.features.catchUp(dataset);
  const { lens } = (await context.lens.open()).analyser;
  context.descriptions.lookUp(lens, features);
  return features.map((index) => summariseFeature(lens, index));
};

/** All of them, and first those that fire in a document. */
export const listFeatures: RequestHandlerFn<typeof ListFeatures> = async (context, { uri = "" }) => {
  const { lens } = (await context.lens.open()).analyser;
  const analysis = (await context.documents.getReading(uri)?.until(() => true))?.analysis;
  const peaks = new Map<number, string>();
  if (analysis)
    for (const { index, activation, position } of strongestFirst(scoredPeaks(analysis)))
      peaks.set(index, `${formatActivation(activation)} on ${quoteToken(analysis.getText(position))}`);
  const indices = new Set([...peaks.keys(), ...upTo(lens.sae?.network.features ?? 0)]);
  return [...indices].map((index) => ({ ...summariseFeature(lens, index), peak: peaks.get(index) }));
};

export function listPeak({ index, activation, position, count }: Peak, { analysis, ranges }: Tokenized): ListedFeature {
  const [figure, token] = [formatActivation(activation), quoteToken(analysis.getText(position))];
  const detail = `Its peak is ${figure}, on ${token}. It fires on ${formatQuantity(count, "token")}.`;
  return { index, figure, detail, token, range: ranges[position] };
}

export function quoteToken(token: string): string {
  return `“${showOnOneLine(token.trim() || token)}”`;
}
