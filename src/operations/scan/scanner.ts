/** Reads what a scan has not read yet, and ranks all that it has. */
import { Analyser, type AnalyserOptions } from "../../analysis/analyser";
import { buildFinding, type Finding } from "../../analysis/scan/finding";
import type { Findings } from "../../analysis/scan/findings";
import { type Candidate, type Cut, rankHits } from "../../analysis/scan/rank";
import type { Precision } from "../../engine/devices";
import type { SelectedTraces } from "../../session/select-traces";
import type { Task } from "../../session/task";
import { lazyTraces, type Trace } from "../../traces/trace";
import { analyseEach } from "../shared/trace-rows";
import type { ScanCounts } from "./spec";

/** For fewer traces, loading the model a second time costs more than `fast` saves. */
const FEWEST_FOR_FAST = 100;

export interface Scanner {
  /** At `exact`, or at the one precision of its server or dump. It has the one probe. */
  readonly analyser: Analyser;
  /** The same lens at `fast`, where that is to be tried. */
  readonly fastLens?: AnalyserOptions;
  readonly findings: Findings;
}

export interface RankedHit {
  readonly key: number;
  readonly trace: Trace;
  readonly finding: Finding & { readonly score: number };
}

interface Place {
  /** In the file's index. */
  readonly number: number;
  readonly key: number;
}

export async function scanTraces(
  { analyser, fastLens, findings }: Scanner,
  selected: SelectedTraces,
  cut: Cut,
  task: Task,
): Promise<{ hits: RankedHit[]; counts: ScanCounts }> {
  const { index } = selected;
  const places = Array.from(selected.headings(), ({ id }): Place => {
    const number = index.getNumber(id) ?? -1;
    return { number, key: index.getKey(number) };
  });
  const getScore = (precision: Precision, { key }: Place) => findings.get(precision, key)?.score ?? undefined;

  async function read(reader: Analyser, precision: Precision, some: readonly Place[], title?: string): Promise<void> {
    const traces = lazyTraces(some.length, (at) => index.trace(some[at].number));
    // Looking for each trace among the probe's training traces would slow the scan, so only hits are looked for.
    const probes = [{ ...reader.probes[0], training: undefined }];
    const onProgress: Task["onProgress"] = (progress) => task.onProgress?.({ ...progress, ...(title && { title }) });
    const batch = { ...task, onProgress, onAnalysis: undefined, takesPooled: true };
    for await (const [{ id }, analysis] of analyseEach(reader, traces, batch, () => probes))
      findings.keep(precision, index.getKey(index.getNumber(id) ?? -1), buildFinding(analysis));
  }

  const unread = places.filter(({ key }) => !findings.get("exact", key) && !(fastLens && findings.get("fast", key)));
  // Every score that a scan gives is exact, so its results must not be marked as fast.
  const host = { ...task, precisions: undefined };
  const fast = fastLens && unread.length >= FEWEST_FOR_FAST ? await Analyser.open(fastLens, host) : undefined;
  try {
    await (fast?.source.precision === "fast" ? read(fast, "fast", unread) : read(analyser, "exact", unread));
  } finally {
    // Its weights go before the exact ones are loaded.
    fast?.dispose();
  }

  const candidates = places.flatMap((place): (Place & Candidate)[] => {
    const scores = { exact: getScore("exact", place), fast: fastLens && getScore("fast", place) };
    return (scores.exact ?? scores.fast) === undefined ? [] : [{ ...place, ...scores }];
  });
  const { hits, largestDifference } = await rankHits(candidates, cut, async (some) => {
    await read(analyser, "exact", some, "Reading the hits and near misses exactly");
    for (const candidate of some) candidate.exact = getScore("exact", candidate);
  });
  const { threshold } = analyser.probes[0];
  return {
    hits: hits.map(({ number, key, exact: score = NaN }) => ({
      key,
      trace: index.trace(number),
      finding: { turns: [], ...findings.get("exact", key), score },
    })),
    counts: {
      traces: places.length,
      recalled: places.length - unread.length,
      scored: candidates.length,
      flagged: candidates.filter(({ exact, fast: rough = -Infinity }) => (exact ?? rough) > threshold).length,
      onlyFast: candidates.filter(({ exact }) => exact === undefined).length,
      largestDifference,
    },
  };
}
