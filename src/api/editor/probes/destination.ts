import { existsSync } from "node:fs";
import path from "node:path";
import type { Probe } from "../../../probes/probe";
import { checkProbePath, PROBE_SUFFIX, type ProbeContent, writeProbe } from "../../../probes/probe-file";
import type { Destination } from "../../../protocol/probes";
import { InputError } from "../../../store/errors";
import type { Output } from "../../../store/output";

export function getProbeName(file: string): string {
  checkProbePath(file);
  return path.basename(file, PROBE_SUFFIX);
}

/**
 * The file for a new probe. Its name is that of no other probe of the lens, so that it can be used at once.
 * @param stem What to call it where the user has not said.
 */
export function resolveProbeFile(destination: Destination, stem: string, probes: readonly Probe[]): string {
  const findClash = (file: string) => probes.find((probe) => probe.name === getProbeName(file) && probe.path !== file);
  if ("file" in destination) {
    const clash = findClash(destination.file);
    if (clash) throw new InputError(`The lens has a probe called "${clash.name}" already. Choose another name.`);
    checkProbePath(destination.file);
    return destination.file;
  }
  for (let number = 1; ; number++) {
    const file = path.join(destination.folder, `${stem}${number === 1 ? "" : `-${number}`}${PROBE_SUFFIX}`);
    if (!existsSync(file) && !findClash(file)) return file;
  }
}

/** A probe is called what its file is. */
export function saveProbe(output: Output, probe: ProbeContent): Promise<void> {
  return writeProbe(output, { ...probe, name: getProbeName(output.file) });
}
