/** What some traces say of a feature: its passages, how often it fires under each label, and how strongly. */
import type { FeatureUsage, FiringRate, Passage, PeakBin } from "../../protocol/features";
import { formatQuantity, showOnOneLine } from "../../protocol/wording";
import type { FeatureIndex, Hit } from "../../readings/feature-index";
import { findPeak, type Peak } from "../../readings/peaks";
import { getFeatureActivation } from "../../readings/rows";
import { groupBy, mean, range, sum } from "../../stats/summary";
import type { TaskContext } from "../../store/progress";
import { normaliseLabel } from "../../traces/labels";
import type { Trace } from "../../traces/trace";
import type { Analyser } from "../analyser";
import type { TraceAnalysis } from "../trace-analysis";
import { checkFeature } from "./index-features";
import { hasFeatures } from "./trace-peaks";

/** Traces by their numbers in an index. A heading is known without reading the trace from its file. */
export interface IndexedSet {
  readonly name: string;
  readonly index: FeatureIndex;
  readonly traceAt: (number: number) => Trace;
  readonly headingAt: (number: number) => Pick<Trace, "label" | "positive">;
}

interface Firing extends Pick<Trace, "label" | "positive"> {
  readonly tokens: number;
  readonly peak?: Peak;
}

const PASSAGES = { strongest: 10, weaker: 6, tokensBefore: 18, tokensAfter: 8 };
const MOST_LABELS = 12;
const BINS = 16;

export async function computeFeatureUsage(
  analyser: Analyser,
  { name, index, traceAt, headingAt }: IndexedSet,
  feature: number,
  { strongest = PASSAGES.strongest, ...task }: TaskContext & { strongest?: number } = {},
): Promise<FeatureUsage> {
  checkFeature(analyser.lens, feature);
  const unread = index.missing.length;
  const firings = range(index.length).flatMap((number): Firing | [] => {
    const scored = index.at(number)?.scored;
    return scored?.tokens ? { ...headingAt(number), tokens: scored.tokens, peak: findPeak(scored, feature) } : [];
  });
  const rates = computeRates(firings);
  const hits = index.getHits(feature);
  const shown = [...hits.slice(0, strongest), ...evenSample(hits.slice(strongest), PASSAGES.weaker)];
  const passages: Passage[] = [];
  const traces = shown.map((hit) => ({ ...traceAt(hit.trace), hit }));
  for await (const outcome of analyser.analyseAll(traces, task, () => [])) {
    if ("error" in outcome) throw outcome.error;
    passages.push(buildPassage(outcome.trace, outcome.analysis, hits[0].activation));
  }
  const notes = [
    index.failures.size > 0 &&
      `Left out: ${formatQuantity(index.failures.size, "trace")} could not be read. ${[...index.failures.values()][0]}`,
    rates.length > MOST_LABELS && `Only the ${MOST_LABELS} commonest of ${rates.length} labels are listed.`,
  ];
  return {
    set: name,
    traces: index.length,
    unread,
    strongest: passages.slice(0, strongest),
    weaker: passages.slice(strongest),
    rates: rates.slice(0, MOST_LABELS),
    histogram: computeHistogram(firings),
    notes: notes.filter((note) => note !== false),
  };
}

/** The middle one of each of several equal runs, so that the sample spans the weak hits and is always the same. */
function evenSample(hits: readonly Hit[], count: number): readonly Hit[] {
  return hits.length <= count ? hits : range(count).map((run) => hits[Math.floor(((run + 0.5) * hits.length) / count)]);
}

function buildPassage({ id, label, turns, hit }: Trace & { hit: Hit }, analysis: TraceAnalysis, top: number): Passage {
  const { role, text } = turns[hit.turn];
  const tokens: { text: string; activation: number }[] = [];
  let end = 0;
  for (
    let position = hit.position - PASSAGES.tokensBefore;
    position <= hit.position + PASSAGES.tokensAfter;
    position++
  ) {
    const place = position < 0 ? undefined : analysis.input.tokens.at(position)?.place;
    if (place?.turn !== hit.turn) continue;
    const activation = hasFeatures(analysis, position) ? getFeatureActivation(analysis.rows[position], hit.index) : 0;
    const last = tokens.at(-1);
    // Tokens that share a character are shown as one, at the strength of the stronger.
    if (last && place.span.start < end) {
      last.text += text.slice(end, place.span.end);
      last.activation = Math.max(last.activation, activation);
    } else tokens.push({ text: text.slice(place.span.start, place.span.end), activation });
    end = place.span.end;
  }
  return {
    id,
    label: labelText(label),
    role,
    activation: hit.activation,
    turn: hit.turn,
    span: hit.span,
    tokens: tokens.map(({ text, activation }) => ({
      text: showOnOneLine(text),
      activation,
      strength: Math.max(0, activation) / top,
    })),
  };
}

/** The commonest label first. */
function computeRates(firings: readonly Firing[]): FiringRate[] {
  const byLabel = groupBy(firings, ({ label, positive }) =>
    JSON.stringify([label === null ? null : normaliseLabel(label), positive]),
  );
  return [...byLabel.values()]
    .sort((a, b) => b.length - a.length)
    .map((same) => {
      const peaks = same.flatMap(({ peak }) => peak ?? []);
      return {
        label: labelText(same[0].label),
        positive: same[0].positive,
        traces: same.length,
        ofTraces: peaks.length / same.length,
        ofTokens: sum(peaks.map(({ count }) => count)) / sum(same.map(({ tokens }) => tokens)),
        meanPeak: peaks.length > 0 ? mean(peaks.map(({ activation }) => activation)) : null,
      };
    });
}

function computeHistogram(firings: readonly Firing[]): PeakBin[] {
  const peaks = firings.flatMap(({ peak, positive }) => (peak ? { activation: peak.activation, positive } : []));
  const top = peaks.reduce((most, { activation }) => Math.max(most, activation), 0);
  const bins = groupBy(peaks, ({ activation }) => Math.min(BINS - 1, Math.floor((BINS * activation) / top)));
  return range(peaks.length > 0 ? BINS : 0).map((bin) => {
    const count = (side: boolean | null) => bins.get(bin)?.filter(({ positive }) => positive === side).length ?? 0;
    const [from, to] = [(top * bin) / BINS, (top * (bin + 1)) / BINS];
    return { from, to, positive: count(true), negative: count(false), unlabelled: count(null) };
  });
}

function labelText(label: Trace["label"]): string | null {
  return label === null ? null : showOnOneLine(String(label).slice(0, 200));
}
