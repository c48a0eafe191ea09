/** Measures a bundled probe on the final sets, and keeps the AUROC in its file. Nothing may be chosen after this. */
import { evaluateProbe } from "../../src/analysis/probes/evaluate";
import { bindProbe } from "../../src/probes/probe";
import { readProbe } from "../../src/probes/probe-file";
import { summariseReport } from "../../src/probes/report/summary";
import { TASK } from "../with-lens";
import { printReport, runScript, saveProbe } from "./pipeline";

runScript("measure.ts", async ({ analyser, data, file }) => {
  const { path, ...probe } = await readProbe(file);
  const bound = bindProbe({ ...probe, path }, analyser.lens);
  const { labelled, positives, ordinary } = data.final;
  const negatives = { ...ordinary, traces: ordinary.traces.map((trace) => ({ ...trace, positive: false })) };
  printReport(await evaluateProbe(analyser, bound, [negatives], {}, TASK));
  printReport(await evaluateProbe(analyser, bound, [positives], { triesOpening: true }, TASK));
  const report = await evaluateProbe(analyser, bound, [labelled], {}, TASK);
  printReport(report);
  await saveProbe(file, { ...probe, report: summariseReport(report, labelled.name) });
});
