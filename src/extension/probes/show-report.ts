/** A probe's report, from its file. */
import type { ProbeReportInput } from "../../operations/probe-report/spec";
import { requireTrust } from "../dialogs/files";
import { askForProbePath } from "../lenses/probes";
import type { Behaviour } from "../operations/behaviour";
import { requestOperation } from "../operations/request";

export const showingReport: Behaviour<ProbeReportInput> = {
  /** The whole report, where the probe was trained in this workspace. Otherwise the figures that its file holds. */
  async start(services, found, show) {
    if (found.probe !== undefined) requireTrust();
    const probe = found.probe ?? (await askForProbePath(services, "Show a Probe's Report"));
    if (probe === undefined) return undefined;
    const saved = services.savedResults.recallTraining(probe);
    if (!saved || services.blindness.isBlind) return { probe };
    show(saved);
    return undefined;
  },

  steps: {
    check: (_, { outcome }) => requestOperation("evaluate", { given: { probe: outcome.input.probe }, skipsForm: true }),
  },
};
