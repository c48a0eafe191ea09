import * as z from "zod";
import { EXPORT_INPUTS, EXPORT_POOLINGS, type ExportReport } from "../../analysis/export";
import { field } from "../../session/field";
import {
  fileInput,
  forceInput,
  givenTraceInput,
  LENS_GROUP,
  lensInput,
  shardInput,
  traceInput,
} from "../../session/inputs";
import type { Spec } from "../operation";

const { hook: _, ...lensParts } = lensInput;

export const spec = {
  name: "exportReadings",
  command: "export",
  summary: "write activations or features as safetensors",
  input: z.strictObject({
    ...fileInput,
    what: field(z.enum(EXPORT_INPUTS).default("activations"), "what to write", {
      title: "What",
      labels: { activations: ["Activations"], features: ["Features"] },
    }),
    pooling: field(z.enum(EXPORT_POOLINGS).default("none"), "over each trace's scored tokens; none gives every token", {
      title: "For each trace",
      labels: {
        none: ["Every token"],
        mean: ["Mean of the scored tokens"],
        max: ["Maximum of the scored tokens"],
        last: ["Last scored token"],
      },
    }),
    out: field(z.string().min(1), "ends in .safetensors; ids, labels and texts go beside it, in <file>.json", {
      usage: "--out <file>",
    }),
    ...givenTraceInput,
    ...forceInput,
    ...traceInput,
    ...shardInput,
    ...lensParts,
    hooks: field(z.array(z.string().min(1)).optional(), "where the model is read; several are read in one pass", {
      usage: "--hook <name>",
      isRepeated: true,
      group: LENS_GROUP,
    }),
  }),
  editor: {
    commands: [{ id: "exportReadings", title: "Export Activations or Features…", picker: "export" }],
    title: "Export Activations or Features",
    verb: "Export",
    shows: "message",
  },
} satisfies Spec;

export type ExportInput = z.input<typeof spec.input>;

export interface ExportResult extends ExportReport {
  /** How many traces were asked for. */
  readonly total: number;
}
