import type { Probe } from "../probes/probe";
import { tokenizeDumped } from "../readings/dumped";
import { chunkToRows, type Row } from "../readings/rows";
import type { DumpSource } from "../sources/dump";
import type { Turn } from "../traces/trace";
import { measureUsualNorms } from "./outliers";
import { TraceAnalysis } from "./trace-analysis";

/**
 * A dump has no reading of an ordinary text, so attention sinks are detected against this many of a trace's own first
 * tokens.
 */
const USUAL_TOKENS = 64;

/** It bypasses the cache of readings, which would only hold a copy of the dump. */
export async function analyseDumped(
  source: DumpSource,
  turns: readonly Turn[],
  probes: readonly Probe[],
  { signal, onUpdate }: { readonly signal?: AbortSignal; readonly onUpdate?: (analysis: TraceAnalysis) => void },
): Promise<TraceAnalysis> {
  const trace = await source.openTrace(turns);
  const input = await tokenizeDumped(turns, trace, source.lens);
  const rows: Row[] = [];
  let analysis: TraceAnalysis | undefined;
  for await (const chunk of trace.readChunks(signal)) {
    rows.push(...chunkToRows(chunk));
    const usual = rows.slice(Number(rows.length > 1), USUAL_TOKENS);
    analysis ??= new TraceAnalysis(input, [], source.lens, probes, turns, measureUsualNorms(usual));
    analysis.extend(rows);
    onUpdate?.(analysis);
  }
  return analysis ?? new TraceAnalysis(input, [], source.lens, probes, turns);
}
