import { type ColourScales, findColourScales } from "../../analysis/colour-scales";
import { buildInspection } from "../../analysis/inspection";
import { stampSource } from "../../sources/source";
import { defineOperation, type OperationTask } from "../operation";
import { analyseEach, listEvidence } from "../shared/trace-rows";
import { type Inspection, spec } from "./spec";
import { view, viewTrace } from "./view";

export const inspect = defineOperation(spec, view, async (session, input, task: OperationTask<never, Inspection>) => {
  const traces = await session.openTraces(input.file, input, task);
  if (traces.length === 0) return { evidence: [] };
  const analyser = await session.openLens(session.resolveLens(input), task);
  if (analyser.probes.length === 0 && !analyser.lens.sae)
    task.onNotice(
      "This lens has neither a probe nor an SAE, so there are only tokens to show. Add one with --probe or --sae.",
    );

  let scales: ColourScales | undefined;
  for await (const [trace, analysis] of analyseEach(analyser, traces, task))
    await task.emit({ ...buildInspection(trace, analysis, input.top), ...stampSource(analyser.source) }, async () =>
      viewTrace(trace, analysis, (scales ??= await findColourScales(analyser, task.signal)), input.top),
    );
  return { probe: analyser.probes.at(0)?.name, evidence: listEvidence(analyser) };
});
