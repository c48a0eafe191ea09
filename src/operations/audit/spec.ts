import * as z from "zod";
import { field } from "../../session/field";
import { groupInput, lensInput, pageInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";

export const spec = {
  name: "audit",
  command: "audit",
  summary: "measure datasets against a reference: their vocabulary, their activations, and a probe on each",
  input: z
    .strictObject({
      reference: field(z.string().min(1), "the dataset that the others are measured against", {
        usage: "--reference <file>",
        title: "Reference",
        control: "trace files",
      }),
      files: field(z.array(z.string().min(1)).optional(), "the other datasets", {
        usage: "[files...]",
        title: "Other datasets",
        control: "trace files",
      }),
      ...traceInput,
      ...groupInput,
      terms: field(z.array(z.string()).optional(), "the words and phrases to count and remove", {
        title: "Terms",
        blank: 'the "terms" of tracescope.json, or else the bundled ones',
      }),
      textOnly: field(z.boolean().default(false), "only the figures that need no model", { title: "Text only" }),
      ...pageInput,
      ...lensInput,
    })
    .refine(({ probes = [] }) => probes.length <= 1, "An audit tests one probe. Give --probe once."),
  csvTable: "datasets",
  editor: {
    commands: [{ id: "auditDatasets", title: "Audit Datasets…", picker: "evaluate" }],
    title: "Audit Datasets",
    verb: "Audit",
  },
} satisfies Spec;

export type { Audit } from "../../audit/result";

export type AuditInput = z.input<typeof spec.input>;
