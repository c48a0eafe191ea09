import { CONTROLS, type Report } from "../../protocol/report";
import type { ProbeContent } from "../probe-file";

/**
 * What a probe's file keeps of a report: figures, and no text of a trace. Nothing, where there is no AUROC.
 * @param dataset Says which held-out traces they were measured on.
 */
export function summariseReport(report: Report, dataset: string): ProbeContent["report"] {
  const { traces, positives, groups, auroc, interval, verdict } = report;
  if (auroc === null || interval === null) return undefined;
  const controls = CONTROLS.flatMap((name) => {
    const control = report.controls[name].auroc;
    return control === null ? [] : [[name, { auroc: control }] as const];
  });
  return {
    dataset,
    traces,
    positives,
    groups,
    auroc,
    interval: [...interval],
    controls: Object.fromEntries(controls),
    verdict,
  };
}
