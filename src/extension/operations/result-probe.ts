import path from "node:path";
import { warn } from "../dialogs/messages";
import { useProbe } from "../lenses/probe-files";
import { lensSummary } from "../lenses/probes";
import { switchTo } from "../lenses/switch";
import type { Services } from "../services";
import { hashProbeFile, type ResultProbe } from "./saved-results";

/** Brings a result's own lens and probe back into view, or says why its traces will show other scores. */
export async function highlightWith(services: Services, { file, hash, lens }: ResultProbe): Promise<void> {
  const { choices } = services;
  const present = hashProbeFile(file);
  if (present === undefined) return warn(`${path.basename(file)} is gone, so another probe highlights this trace.`);
  if (present !== hash) warn(`${path.basename(file)} has changed since this result, so its scores may differ.`);
  if (lens !== undefined && lens !== choices.lens) await switchTo(services, lens);
  const { probes, probeFiles } = await lensSummary(services);
  if (probeFiles.includes(file)) choices.highlightProbe(probes[probeFiles.indexOf(file)].name);
  else await useProbe(services, file);
}
