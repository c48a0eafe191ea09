import { findColourScales } from "../../analysis/colour-scales";
import type { TraceAnalysis } from "../../analysis/trace-analysis";
import type { Curve } from "../../probes/curve";
import { stampSource } from "../../sources/source";
import { UsageError } from "../../store/errors";
import type { Trace } from "../../traces/trace";
import { defineOperation, type OperationTask } from "../operation";
import { openTable } from "../shared/table-file";
import { analyseEach, listEvidence, measureLeadingColumns } from "../shared/trace-rows";
import { type ScoreRow, spec } from "./spec";
import { listScoreColumns } from "./table";
import { view, viewRow } from "./view";

export const score = defineOperation(spec, view, async (session, input, task: OperationTask<never, ScoreRow>) => {
  const traces = await session.openTraces(input.file, input, task);
  if (traces.length === 0) return { evidence: [] };
  const output = input.out === undefined ? undefined : await task.claimFile(input.out, [{ path: input.file, traces }]);
  const analyser = await session.openLens(session.resolveLens(input), task);
  const { probes, source } = analyser;
  if (probes.length === 0) throw new UsageError("This lens has no probes. Name one with --probe.");

  const table = output && openTable(output, listScoreColumns(traces, analyser), task);
  const columns = measureLeadingColumns(traces);
  for await (const [trace, analysis] of analyseEach(analyser, traces, { ...task, takesPooled: true })) {
    const row = { ...buildScoreRow(trace, analysis), ...stampSource(source) };
    await task.emit(row, () => viewRow(row, columns, analysis.curves));
    await table?.append([row]);
  }
  await table?.finish();
  // The editor takes its colours from a passage, and with that in the cache it needs no model for these traces.
  if (input.shard) await findColourScales(analyser, task.signal);
  return { evidence: listEvidence(analyser) };
});

function buildScoreRow({ id, label, fields = {} }: Trace, { scores, curves, input, notices }: TraceAnalysis): ScoreRow {
  const byProbe = <Value>(some: readonly Curve[], read: (curve: Curve) => Value) =>
    Object.fromEntries(some.map((curve) => [curve.probe.name, read(curve)]));
  const calibrated = curves.filter(({ probe }) => probe.calibration);
  return {
    ...{ id, label, scores },
    flagged: byProbe(curves, ({ isFlagged }) => isFlagged),
    ...(calibrated.length > 0 && { percentiles: byProbe(calibrated, ({ percentile }) => percentile) }),
    tokens: input.isPooled ? null : input.tokens.length,
    fields,
    ...(notices.length > 0 && { notices }),
  };
}
