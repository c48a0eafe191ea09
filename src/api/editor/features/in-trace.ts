/** The list "In this trace". */
import { rankPresentFeatures } from "../../../analysis/explain/explain-trace";
import { loadFeatureReadout } from "../../../analysis/explain/feature-readout";
import { requireSae } from "../../../analysis/features/index-features";
import { hasFeatures, scoredPeaks } from "../../../analysis/features/trace-peaks";
import { getNotedRates, measureRates, rankByUnusualness } from "../../../analysis/features/unusual";
import { isWordFeature } from "../../../analysis/features/word-marks";
import { curveInView } from "../../../analysis/presenting/presenter";
import { formatScore } from "../../../analysis/wording";
import { attributeFeatures } from "../../../probes/explain/attribution";
import type { FeaturesIn, ListedFeature } from "../../../protocol/features";
import { formatActivation } from "../../../protocol/wording";
import { computePeaks, type Peaks, strongestFirst } from "../../../readings/peaks";
import type { Context, RequestHandlerFn } from "../context";
import type { Tokenized } from "../readings/live-reading";
import { tokensIn } from "../readings/token-ranges";
import { resolveDatasetUri } from "./dataset";
import { listPeak, quoteToken } from "./feature-lists";

/** Features are worded only once they are known to be listed. */
interface Ranked {
  readonly rankedBy: string;
  readonly features: readonly { readonly index: number; readonly list: () => ListedFeature }[];
}

const LISTED = 25;

/** An order that cannot be had gives way to the next: contribution, unusualness, peak. */
export const listFeaturesIn: RequestHandlerFn<typeof FeaturesIn> = async (context, { uri, range, order, dataset }) => {
  const tokenized = await context.documents.requireReading(uri).until(() => false);
  const { analysis, ranges } = tokenized;
  requireSae(analysis.lens);
  const selected = range && tokensIn(ranges, range).filter((position) => hasFeatures(analysis, position));
  const peaks = selected ? computePeaks(analysis.rows, selected) : scoredPeaks(analysis);
  const { rankedBy, features } =
    (order === "contribution" && !selected ? await rankByContribution(context, tokenized) : undefined) ??
    (order === "peak"
      ? undefined
      : await rankUnusual(context, tokenized, peaks, resolveDatasetUri(uri, { dataset }))) ??
    rankByPeak(tokenized, peaks);
  const [others, words]: ListedFeature[][] = [[], []];
  for (const { index, list } of features) {
    if (others.length === LISTED) break;
    (isWordFeature(analysis, index) ? words : others).push(list());
  }
  return { rankedBy, features: others, words: words.slice(0, LISTED) };
};

async function rankByContribution({ view }: Context, { analysis, ranges }: Tokenized): Promise<Ranked | undefined> {
  const { lens, rows } = analysis;
  const curve = curveInView(analysis, view);
  const readout = curve && curve.score !== null && (await loadFeatureReadout(curve.probe, lens));
  if (!readout) return undefined;
  const attribution = attributeFeatures(curve, rows, lens, readout);
  const { activations, positions } = attribution;
  const features = rankPresentFeatures(attribution, readout).map(({ index, contribution }) => ({
    index,
    list(): ListedFeature {
      const [figure, position] = [formatScore(contribution), positions[index]];
      const usual = readout.usual ? `, against ${formatActivation(readout.usual[index])} in its negatives` : "";
      const detail = `It adds ${figure} to ${curve.probe.name}, which reads it as ${formatActivation(activations[index])} here${usual}.`;
      const peak = position >= 0 && { token: quoteToken(analysis.getText(position)), range: ranges[position] };
      return { index, figure, detail, side: contribution > 0 ? "positive" : "negative", ...peak };
    },
  }));
  return { rankedBy: `what each adds to ${curve.probe.name}`, features };
}

async function rankUnusual(
  context: Context,
  tokenized: Tokenized,
  peaks: Peaks,
  dataset?: string,
): Promise<Ranked | undefined> {
  const noted = getNotedRates(tokenized.analysis.lens);
  const rates =
    noted ??
    (dataset === undefined
      ? undefined
      : await context.features.use(dataset, "cached", ({ index }) => measureRates(index)));
  if (!rates) return undefined;
  const features = rankByUnusualness(peaks, rates).map((peak) => ({
    index: peak.index,
    list(): ListedFeature {
      const listed = listPeak(peak, tokenized);
      const times = formatActivation(peak.count / peak.expected);
      return { ...listed, figure: `×${times}`, detail: `${listed.detail} That is ${times} times as often as usual.` };
    },
  }));
  return { rankedBy: `how unusual each is${noted ? " here" : " for this file"}`, features };
}

function rankByPeak(tokenized: Tokenized, peaks: Peaks): Ranked {
  const features = strongestFirst(peaks).map((peak) => ({ index: peak.index, list: () => listPeak(peak, tokenized) }));
  return { rankedBy: "peak activation", features };
}
