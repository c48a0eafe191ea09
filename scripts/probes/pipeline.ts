/** The steps that both scripts take, which are those of `probe train` and `probe eval`. */
import { Analyser } from "../../src/analysis/analyser";
import { evaluateProbe } from "../../src/analysis/probes/evaluate";
import { showProgress } from "../../src/cli/terminal";
import type { TraceSet } from "../../src/probes/dataset";
import { bindProbe } from "../../src/probes/probe";
import type { ProbeContent } from "../../src/probes/probe-file";
import type { Report } from "../../src/protocol/report";

export const TASK = { onProgress: showProgress };

/** The lens is named by its SAE, so that it opens without the probes that are being made. */
export async function withBundledLens(use: (analyser: Analyser) => Promise<void>): Promise<void> {
  const analyser = await Analyser.open({ sae: "bundled" }, { ...TASK, approve: () => Promise.resolve() });
  try {
    await use(analyser);
  } finally {
    analyser.dispose();
  }
}

export function evaluate(analyser: Analyser, probe: ProbeContent, set: TraceSet): Promise<Report> {
  return evaluateProbe(analyser, bindProbe({ ...probe, path: probe.name }, analyser.lens), [set], {}, TASK);
}
