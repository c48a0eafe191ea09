import { findColourScales } from "../../analysis/colour-scales";
import { stampSource } from "../../sources/source";
import { UsageError } from "../../store/errors";
import { defineOperation, type OperationTask } from "../operation";
import { analyseEach, listEvidence, measureLeadingColumns } from "../shared/trace-rows";
import { type ScoreRow, spec } from "./spec";
import { view, viewRow } from "./view";

export const score = defineOperation(spec, view, async (session, input, task: OperationTask<never, ScoreRow>) => {
  const traces = await session.openTraces(input.file, input, task);
  if (traces.length === 0) return { evidence: [] };
  const analyser = await session.openLens(session.resolveLens(input), task);
  const { probes, source } = analyser;
  if (probes.length === 0) throw new UsageError("This lens has no probes. Name one with --probe.");

  const columns = measureLeadingColumns(traces);
  for await (const [{ id, label }, { scores, curves, notices }] of analyseEach(analyser, traces, {
    ...task,
    takesPooled: true,
  })) {
    const row = { id, label, scores, ...stampSource(source), ...(notices.length > 0 && { notices }) };
    await task.emit(row, () => viewRow(row, columns, curves));
  }
  // The editor takes its colours from a passage, and with that in the cache it needs no model for these traces.
  if (input.shard) await findColourScales(analyser, task.signal);
  return { evidence: listEvidence(analyser) };
});
