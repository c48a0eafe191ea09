import * as z from "zod";
import { field } from "../../session/field";
import { groupInput, lensInput, pageInput, traceInput, versusInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { layersField, methodInput, scoringInput } from "../shared/recipe-input";
import { seedInput } from "../shared/report-input";

const { probes, ...lensParts } = lensInput;

export const spec = {
  name: "compare",
  command: "probe compare",
  summary: "give cosines and transfer AUROCs across probes, trace files, layers and adapters",
  input: z.strictObject({
    probes,
    files: field(z.array(z.string().min(1)).optional(), "labelled traces; the probes' cosines need none", {
      usage: "[files...]",
      title: "Trace files",
      control: "trace files",
    }),
    setNames: field(z.array(z.string().min(1)).optional(), "what to call the files, in their order", { usage: false }),
    ...versusInput,
    layers: layersField("the lens's hook"),
    ...methodInput,
    ...scoringInput,
    ...traceInput,
    ...groupInput,
    ...seedInput,
    ...pageInput,
    ...lensParts,
  }),
  editor: {
    commands: [{ id: "compareProbes", title: "Compare Probes…", picker: "evaluate" }],
    title: "Compare Probes",
    verb: "Compare",
    needsLabels: true,
  },
} satisfies Spec;

export type CompareInput = z.input<typeof spec.input>;
