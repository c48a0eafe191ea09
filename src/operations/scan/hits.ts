/** From what a scan has ranked to its rows and its file. */
import { existsSync } from "node:fs";
import { runJob } from "../../analysis/jobs/run-job";
import { widenToPassage } from "../../analysis/scan/passage";
import { computePercentile, type Probe } from "../../probes/probe";
import { getReviewFolder, readSetup } from "../../review/folder";
import { buildHitRow, findHit, hashHit, type HitFigures, type HitOrigin } from "../../review/hits/hits-file";
import { readVotes } from "../../review/logs";
import type { Task } from "../../session/task";
import { readTraces } from "../../traces/index/read";
import { computeTextHash, FOLD_GROUP, hashTrace, type Trace } from "../../traces/trace";
import { assignFoldGroups } from "../judge/predictions";
import type { RankedHit } from "./scanner";

export function describeHit({ trace, finding }: RankedHit, probe: Probe): HitFigures {
  const { score, place } = finding;
  return {
    probe: probe.name,
    score,
    percentile: computePercentile(probe, score) ?? undefined,
    flagged: score > probe.threshold,
    ...(place && widenToPassage(trace.turns, place)),
  };
}

/** The rows of the hits file. Earlier hits that have votes, or that raters have been given, stay in it, so that no triage is lost. */
export async function buildHitRows(
  hits: readonly RankedHit[],
  { probe, origin, file }: { readonly probe: Probe; readonly origin: HitOrigin; readonly file: string },
  task: Task,
): Promise<object[]> {
  const traces = hits.map(({ trace }) => trace);
  const groups = await runJob("assignGroups", traces, task);
  const foldGroups = assignFoldGroups(traces, groups);
  const rows = hits.map((hit, at) => {
    const group = `#${computeTextHash(traces[groups.indexOf(groups[at])].turns).slice(0, 12)}`;
    return buildHitRow(hit.trace, { ...describeHit(hit, probe), ...origin, group }, foldGroups[at]);
  });
  const earlier = (await listReviewedTraces(file, traces)).flatMap((trace) => {
    const hit = findHit(trace);
    // A log that has grown keeps its id, and is another trace.
    const id = traces.some((one) => one.id === trace.id) ? `${trace.id}@${hashTrace(trace).slice(0, 6)}` : trace.id;
    return hit ? buildHitRow({ ...trace, id }, { ...hit, earlier: true }, trace.fields?.[FOLD_GROUP]) : [];
  });
  return [...rows, ...earlier];
}

async function listReviewedTraces(file: string, except: readonly Trace[]): Promise<Trace[]> {
  const folder = getReviewFolder(file);
  const [{ votes }, setup] = await Promise.all([readVotes(folder), readSetup(folder)]);
  const reviewed = new Set([...votes, ...(setup?.plan.queue ?? [])].map(({ traceHash }) => traceHash));
  for (const trace of except) reviewed.delete(hashHit(trace));
  if (reviewed.size === 0 || !existsSync(file)) return [];
  return (await readTraces({ path: file })).traces.filter((trace) => reviewed.has(hashTrace(trace)));
}
