import path from "node:path";
import type { EvaluateInput } from "../../operations/evaluate/spec";
import type { Report } from "../../protocol/report";
import { inert } from "../dialogs/messages";
import { useProbe } from "../lenses/probe-files";
import { askForProbePath, lensSummary } from "../lenses/probes";
import type { Behaviour } from "../operations/behaviour";
import { REPORT_STEPS } from "./report-steps";

export const evaluating: Behaviour<EvaluateInput, Report> = {
  async start(services, found) {
    const names = found.files?.map((file) => path.basename(file)).join(", ") ?? "";
    const probe = found.probe ?? (await askForProbePath(services, inert(`Check a Probe on ${names}`)));
    return probe === undefined ? undefined : { ...found, probe };
  },

  /** A probe from a file joins the lens, so that the report's traces can be highlighted with it. */
  async prepare(services, values) {
    const { probeFiles } = await lensSummary(services);
    if (values.probe !== undefined && !probeFiles.includes(values.probe)) await useProbe(services, values.probe);
    return values;
  },

  steps: REPORT_STEPS,
  locateProbe: ({ input }) => input.probe as string,
};
