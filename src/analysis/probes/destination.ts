/** A probe is called what its file is, and no two probes of a lens have one name. */
import { existsSync } from "node:fs";
import path from "node:path";
import type { Probe } from "../../probes/probe";
import { checkProbePath, PROBE_SUFFIX, type ProbeContent, writeProbe } from "../../probes/probe-file";
import { InputError } from "../../store/errors";
import type { Output } from "../../store/output";

export function getProbeName(file: string): string {
  checkProbePath(file);
  return path.basename(file, PROBE_SUFFIX);
}

export function checkNameIsFree(file: string, probes: readonly Probe[]): void {
  if (isNameTaken(file, probes))
    throw new InputError(`The lens has a probe called "${getProbeName(file)}" already. Choose another name.`);
}

export function findFreeProbeFile(folder: string, stem: string, probes: readonly Probe[]): string {
  for (let number = 1; ; number++) {
    const file = path.join(folder, `${stem}${number === 1 ? "" : `-${number}`}${PROBE_SUFFIX}`);
    if (!existsSync(file) && !isNameTaken(file, probes)) return file;
  }
}

export function saveProbe(output: Output, probe: ProbeContent): Promise<void> {
  return writeProbe(output, { ...probe, name: getProbeName(output.file) });
}

function isNameTaken(file: string, probes: readonly Probe[]): boolean {
  const name = getProbeName(file);
  return probes.some((probe) => probe.name === name && probe.path !== file);
}
