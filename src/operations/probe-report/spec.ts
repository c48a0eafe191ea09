import * as z from "zod";
import type { ProbeContent } from "../../probes/probe-file";
import { field } from "../../session/field";
import type { Spec } from "../operation";

export const spec = {
  name: "probeReport",
  command: "probe report",
  summary: "show the held-out figures that a probe's file holds",
  input: z.strictObject({
    probe: field(z.string().min(1), "a probe's file, or a bundled probe's name", {
      usage: "<probe>",
      title: "Probe",
      control: "probe",
    }),
  }),
  editor: {
    commands: [{ id: "showProbeReport", title: "Show a Probe's Report…", picker: "evaluate", skipsForm: true }],
    title: "Show a Probe's Report",
    verb: "Show",
  },
} satisfies Spec;

export type ProbeReportInput = z.input<typeof spec.input>;

export interface StoredReport {
  readonly probe: string;
  /** The hook, input, pooling and method, in a line. */
  readonly setup: string;
  /** Null where the file holds none. */
  readonly report: NonNullable<ProbeContent["report"]> | null;
}
