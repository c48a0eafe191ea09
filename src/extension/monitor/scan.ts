import path from "node:path";
import { Uri } from "vscode";
import type { ScanInput, ScanSummary } from "../../operations/scan/spec";
import { HITS_SUFFIX } from "../../protocol/hits";
import { requireTrust } from "../dialogs/files";
import { chooseFolder } from "../dialogs/trace-files";
import { useProbe } from "../lenses/probe-files";
import { askForProbePath, lensSummary } from "../lenses/probes";
import { ensureOpens } from "../list/commands";
import type { Behaviour } from "../operations/behaviour";

export const scanning: Behaviour<ScanInput, ScanSummary> = {
  async start(services, found) {
    requireTrust();
    const probe = found.probe ?? (await askForProbePath(services, "Scan with Which Probe?"));
    return probe === undefined ? undefined : { ...found, probe };
  },

  /** The same file and probe give the same name, so that scanning again goes on with the same triage. */
  async prepare(services, values) {
    const { file = "", probe = "", follow } = values;
    if (!(await ensureOpens(services, Uri.file(file)))) return undefined;
    const { probes, probeFiles } = await lensSummary(services);
    if (probeFiles.includes(probe)) services.choices.highlightProbe(probes[probeFiles.indexOf(probe)].name);
    else await useProbe(services, probe);
    const name = `${path.parse(file).name}-${path.basename(probe, ".probe.json")}${HITS_SUFFIX}`;
    const out = path.join(chooseFolder(Uri.file(file).toString()), name);
    // Such a scan never finishes.
    if (follow) await services.hits.show(out);
    return { ...values, out };
  },

  finish: ({ hits }, { result: { output } }) => (output === undefined ? undefined : hits.show(output)),
};
