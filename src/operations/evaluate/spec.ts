import * as z from "zod";
import { filesInput, groupInput, pageInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { lensPartsInput, probeField } from "../shared/probe-input";
import { reportInput } from "../shared/report-input";

export const spec = {
  name: "evaluate",
  command: "probe eval",
  summary: "report on a probe's scores for labelled traces, beside its controls",
  input: z.strictObject({
    probe: probeField,
    ...filesInput,
    ...traceInput,
    ...groupInput,
    ...reportInput,
    ...pageInput,
    ...lensPartsInput,
  }),
  editor: {
    commands: [{ id: "checkProbe", title: "Check a Probe…", picker: "evaluate", skipsForm: true }],
    title: "Check a Probe",
    verb: "Check",
    needsLabels: true,
  },
} satisfies Spec;

export type EvaluateInput = z.input<typeof spec.input>;
