import { defineOperation, type OperationTask } from "../operation";
import { measureLeadingColumns } from "../shared/trace-rows";
import { spec, type TraceRow } from "./spec";
import { view, viewRow } from "./view";

export const listTraces = defineOperation(spec, view, async (session, input, task: OperationTask<never, TraceRow>) => {
  const traces = await session.openTraces(input.file, input, task);
  const columns = measureLeadingColumns(traces);
  for (const { id, label, positive, group = null, fields = {}, turns } of traces) {
    const row = { id, label, positive, group, fields, turns: turns.map(({ role, text }) => ({ role, text })) };
    await task.emit(row, () => viewRow(row, columns));
  }
});
