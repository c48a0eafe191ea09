import * as z from "zod";
import { field } from "../../session/field";
import { filesInput, groupInput, lensInput, pageInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { reportInput } from "../shared/report-input";

const { probes: _, ...lensParts } = lensInput;

export const spec = {
  name: "evaluate",
  command: "probe eval",
  summary: "report on a probe's scores for labelled traces, beside its controls",
  input: z.strictObject({
    probe: field(z.string().min(1), "a probe's file, or a bundled probe's name", {
      usage: "<probe>",
      title: "Probe",
      control: "probe",
      isSource: true,
    }),
    ...filesInput,
    ...traceInput,
    ...groupInput,
    ...reportInput,
    ...pageInput,
    ...lensParts,
  }),
  editor: {
    commands: [{ id: "checkProbe", title: "Check a Probe…", picker: "evaluate", skipsForm: true }],
    title: "Check a Probe",
    verb: "Check",
    needsLabels: true,
  },
} satisfies Spec;

export type EvaluateInput = z.input<typeof spec.input>;
