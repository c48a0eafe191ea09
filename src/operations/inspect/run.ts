import { type ColourScales, findColourScales } from "../../analysis/colour-scales";
import { rankPresentFeatures } from "../../analysis/explain/explain-trace";
import { loadFeatureReadout } from "../../analysis/explain/feature-readout";
import { isWordFeature } from "../../analysis/features/word-marks";
import { buildInspection } from "../../analysis/inspection";
import { buildTintLegend, tintInView } from "../../analysis/presenting/predictions";
import type { TraceAnalysis } from "../../analysis/trace-analysis";
import { isDumpLens } from "../../lenses/dump-lens";
import { attributeFeatures } from "../../probes/explain/attribution";
import type { Task } from "../../session/task";
import { stampSource } from "../../sources/source";
import { defineOperation, type OperationTask } from "../operation";
import { openTable } from "../shared/table-file";
import { analyseEach, listEvidence } from "../shared/trace-rows";
import { SharedPage } from "./page";
import { buildView, prepareToPredict } from "./predicting";
import { type Inspection, type Legend, spec } from "./spec";
import { listTokenColumns, listTokenRows } from "./token-table";
import { view, viewTrace } from "./view";

export const inspect = defineOperation(spec, view, async (session, input, task: OperationTask<never, Inspection>) => {
  const { file, html, out, top } = input;
  const shown = buildView(input);
  const traces = input.trace ? [input.trace] : await session.openTraces(file, input, task);
  if (input.trace) task.firstTraces.push(input.trace);
  if (html) SharedPage.checkSize(traces.length, "traces");
  task.setPage(null);
  if (traces.length === 0) return { evidence: [] };
  const sets = [{ path: file, traces }];
  await task.claimPage(sets);
  const output = out === undefined ? undefined : await task.claimFile(out, sets);
  const analyser = await session.openLens(session.resolveLens(input), task);
  if (isDumpLens(analyser.lens) && analyser.probes.length === 0 && !analyser.lens.sae)
    task.onNotice("Without a probe or an SAE, a dump has only tokens to show. Add one with --probe or --sae.");
  const predict = await prepareToPredict(analyser, shown, task);

  let scales: Promise<ColourScales> | undefined;
  const getScales = () => (scales ??= findColourScales(analyser, task.signal));
  const table = output && openTable(output, listTokenColumns(analyser, shown), task);
  const page = html === undefined ? undefined : new SharedPage(analyser, await getScales(), shown);
  let scale: Legend["scale"];
  for await (const [trace, analysis] of analyseEach(analyser, traces, task)) {
    if (shown.tint && !(await predict(trace, analysis))) continue;
    const row = { ...buildInspection(trace, analysis, top), ...stampSource(analyser.source) };
    await task.emit(row, async () => {
      if ((page ?? table) || !(await predict(trace, analysis))) return [];
      const tint = tintInView(analysis, shown);
      scale = tint && buildTintLegend(analysis, tint);
      return viewTrace(trace, analysis, {
        scales: await getScales(),
        top,
        tint,
        drivers: await listDrivers(analysis, top, task),
      });
    });
    await table?.append(listTokenRows(trace, row));
    if (page && (await predict(trace, analysis))) await page.add(trace, analysis);
  }
  await table?.finish();
  task.setPage(page?.finish(file) ?? null);
  return { probe: (page ?? table) ? undefined : analyser.probes.at(0)?.name, scale, evidence: listEvidence(analyser) };
});

async function listDrivers(analysis: TraceAnalysis, top: number, task: Task) {
  const { curves, lens, rows } = analysis;
  const curve = curves.at(0);
  const readout = curve && curve.score !== null && (await loadFeatureReadout(curve.probe, lens, task));
  if (!readout) return [];
  const drivers = [];
  for (const feature of rankPresentFeatures(attributeFeatures(curve, rows, lens, readout), readout)) {
    if (top > 0 && drivers.length === top) break;
    if (!isWordFeature(analysis, feature.index)) drivers.push(feature);
  }
  return drivers;
}
