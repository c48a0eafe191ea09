import { existsSync } from "node:fs";
import { runJob } from "../../analysis/jobs/run-job";
import { Findings } from "../../analysis/scan/findings";
import { describeCaveats } from "../../analysis/wording";
import type { RunOutput } from "../../ask/runs/output";
import { isDumpLens } from "../../lenses/dump-lens";
import { hashScoring, type Probe } from "../../probes/probe";
import { readProbe } from "../../probes/probe-file";
import { formatQuantity } from "../../protocol/wording";
import { listHit } from "../../review/hits/hits-file";
import { nameFromHits, nameProbeFromHits } from "../../review/hits/places";
import { claimTraceFile } from "../../session/run-files";
import type { SelectedTraces } from "../../session/select-traces";
import { nameShard, nameShardFile } from "../../session/shard";
import type { Task } from "../../session/task";
import { stampSource } from "../../sources/source";
import { defineOperation, type OperationTask } from "../operation";
import { followTraces, waitForTraces } from "./follow";
import { buildHitRows, describeHit } from "./hits";
import { type RankedHit, scanTraces } from "./scanner";
import { MOST_HITS, type ScanInput, type ScanRow, type ScanSummary, spec } from "./spec";
import { view, viewRow } from "./view";

export const scan = defineOperation(spec, view, async (session, input, task: OperationTask<ScanSummary, ScanRow>) => {
  const { file, top, follow, shard } = input;
  // The wait for a first trace may be long, and a misspelt probe should not come to light only then.
  if (follow) await readProbe(input.probe);
  const traces = await (follow ? waitForTraces(session, input, task) : session.openTraces(file, input, task));
  const lens = { ...session.resolveLens({ ...input, probes: [input.probe], precision: "exact" }), skipsCache: true };
  const analyser = await session.openLens(lens, task);
  const { source, cache } = analyser;
  const [probe] = analyser.probes;
  const output = await claimHitsFile(input, probe, task);
  const triesFast = source.kind === "local" && input.precision !== "exact";
  const fastLens = triesFast ? ({ ...lens, precision: "fast" } as const) : undefined;
  const cut = top ? { most: top, floor: -Infinity } : { most: follow ? Infinity : MOST_HITS, floor: probe.threshold };
  const findings = await Findings.open({
    file,
    scoringHash: hashScoring(probe, cache.lensKey),
    shard: nameShard(shard),
  });
  const emitted = new Set<string>();

  async function save(hits: readonly RankedHit[], { file: out, write }: RunOutput): Promise<string | undefined> {
    const origin = {
      ...(await nameProbeFromHits(probe, out)),
      dump: isDumpLens(analyser.lens) ? await nameFromHits(file, out) : undefined,
    };
    const rows = await buildHitRows(hits, { probe, origin, file: out }, task);
    if (rows.length === 0 && !existsSync(out)) return undefined;
    await write(rows);
    return rows.length > 0 ? out : undefined;
  }

  async function scanOnce(selected: SelectedTraces): Promise<ScanSummary> {
    const { hits, counts } = await scanTraces({ analyser, fastLens, findings }, selected, cut, task);
    const saved = output && (await save(hits, output));
    const fresh = hits.filter(({ key, trace }) => !emitted.has(`${key} ${trace.id}`));
    const idWidth = fresh.reduce((widest, { trace }) => Math.max(widest, trace.id.length), 0);
    for (const hit of fresh) {
      const { key, trace, finding } = hit;
      const turns = finding.turns.map(([turn, score]) => ({ turn, role: trace.turns[turn].role, score }));
      const row = { ...listHit(trace, describeHit(hit, probe)), turns, ...stampSource(source) };
      await task.emit(row, () => viewRow(row, idWidth));
      emitted.add(`${key} ${trace.id}`);
    }
    return {
      ...counts,
      probe: probe.name,
      hits: hits.length,
      expectedRate: probe.calibration?.rate,
      notes: [...describeCaveats(probe), ...(await describeSeenHits(fresh, probe, task))],
      output: saved,
    };
  }

  try {
    if (!follow) return await scanOnce(traces);
    return await followTraces(session, input, task, async (grown) => task.partial(await scanOnce(grown)));
  } finally {
    await findings.close();
  }
});

/** Its rows are not in the receipt: hits come and go as the file grows, and those with votes are carried over. */
async function claimHitsFile(
  { file, out, shard }: ScanInput,
  probe: Probe,
  task: Task,
): Promise<RunOutput | undefined> {
  if (out === undefined) return undefined;
  const claim = { command: spec.command, sources: [file, probe.path], rows: [], inputs: [file] };
  return claimTraceFile(nameShardFile(out, shard), claim, task);
}

async function describeSeenHits(hits: readonly RankedHit[], { training }: Probe, task: Task): Promise<string[]> {
  if (!training || hits.length === 0) return [];
  const texts = hits.map(({ trace }) => trace.turns);
  const { length } = (await runJob("wereTrainedOn", { sketches: training.sketches, texts }, task)).filter(Boolean);
  const note = `The probe was trained on ${formatQuantity(length, "hit")} or their near-duplicates, which flatters its precision.`;
  return length > 0 ? [note] : [];
}
