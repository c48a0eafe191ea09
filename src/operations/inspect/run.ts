import { type ColourScales, findColourScales } from "../../analysis/colour-scales";
import { buildInspection } from "../../analysis/inspection";
import { stampSource } from "../../sources/source";
import { defineOperation, type OperationTask } from "../operation";
import { openTable } from "../shared/table-file";
import { analyseEach, listEvidence } from "../shared/trace-rows";
import { SharedPage } from "./page";
import { type Inspection, spec } from "./spec";
import { listTokenColumns, listTokenRows } from "./token-table";
import { view, viewTrace } from "./view";

export const inspect = defineOperation(spec, view, async (session, input, task: OperationTask<never, Inspection>) => {
  const { file, html, out, top } = input;
  const traces = input.trace ? [input.trace] : await session.openTraces(file, input, task);
  if (input.trace) task.firstTraces.push(input.trace);
  if (html) SharedPage.checkSize(traces.length, "traces");
  task.setPage(null);
  if (traces.length === 0) return { evidence: [] };
  const sets = [{ path: file, traces }];
  await task.claimPage(sets);
  const output = out === undefined ? undefined : await task.claimFile(out, sets);
  const analyser = await session.openLens(session.resolveLens(input), task);
  if (analyser.probes.length === 0 && !analyser.lens.sae)
    task.onNotice(
      "This lens has neither a probe nor an SAE, so there are only tokens to show. Add one with --probe or --sae.",
    );

  let scales: Promise<ColourScales> | undefined;
  const getScales = () => (scales ??= findColourScales(analyser, task.signal));
  const table = output && openTable(output, listTokenColumns(analyser), task);
  const page = html === undefined ? undefined : new SharedPage(analyser, await getScales(), input.view);
  for await (const [trace, analysis] of analyseEach(analyser, traces, task)) {
    const row = { ...buildInspection(trace, analysis, top), ...stampSource(analyser.source) };
    await task.emit(row, async () => ((page ?? table) ? [] : viewTrace(trace, analysis, await getScales(), top)));
    await table?.append(listTokenRows(trace, row));
    await page?.add(trace, analysis);
  }
  await table?.finish();
  task.setPage(page?.finish(file) ?? null);
  return { probe: (page ?? table) ? undefined : analyser.probes.at(0)?.name, evidence: listEvidence(analyser) };
});
