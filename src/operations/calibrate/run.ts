import { claimProbe, ruleForSets } from "../../analysis/outputs";
import { calibrateProbe } from "../../analysis/probes/calibrate";
import { findFreeProbeFile, getProbeName } from "../../analysis/probes/destination";
import { pickLensParts } from "../../probes/probe";
import { checkProbePath, readProbe, writeProbe } from "../../probes/probe-file";
import { toFileName } from "../../store/paths";
import { defineOperation } from "../operation";
import { type CalibrateResult, spec } from "./spec";
import { view } from "./view";

export const calibrate = defineOperation(spec, view, async (session, input, task): Promise<CalibrateResult> => {
  const { out, folder = "", fpr } = input;
  if (out !== undefined) checkProbePath(out);
  const sets = await session.openSets(input.files, input, task);
  await task.claimPage(sets);
  const analyser = await session.openLens(session.resolveLens({ ...input, probes: [input.probe] }), task);
  const [bound] = analyser.probes;
  const { path: source, ...probe } = await readProbe(bound.path);
  const stem = `${toFileName(probe.name.replace(/-calibrated(-\d+)?$/, ""))}-calibrated`;
  const output = await claimProbe(
    out ?? findFreeProbeFile(folder, stem, analyser.probes),
    ruleForSets(spec.command, sets, [source], { approve: task.approveReplacement }),
  );

  const { workspaceFolder } = session;
  const { report, calibration } = await calibrateProbe(analyser, bound, sets, { fpr, workspaceFolder }, task);
  const name = input.name ?? getProbeName(output.file);
  await writeProbe(output, { ...probe, name, threshold: report.threshold, calibration });
  task.onInfo(`Wrote the probe to ${output.file}.`);
  return { ...report, probe: name, saved: { file: output.file, lens: pickLensParts(probe) } };
});
