import * as z from "zod";
import { recipeSchema } from "../../probes/recipe";
import { field } from "../../session/field";
import { filesInput, groupInput, lensInput, pageInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { layersField, scoringInput } from "../shared/recipe-input";
import { seedInput } from "../shared/report-input";

export const spec = {
  name: "sweep",
  command: "probe sweep",
  summary: "give both methods' AUROC by layer, from one pass of the model",
  input: z.strictObject({
    ...filesInput,
    layers: layersField("a dozen, evenly spaced"),
    ...scoringInput,
    differencePooling: field(recipeSchema.shape.pooling, "another pooling for the difference of means", {
      usage: false,
    }),
    ...traceInput,
    ...groupInput,
    ...seedInput,
    ...pageInput,
    ...lensInput,
  }),
  editor: {
    commands: [
      {
        id: "sweepLayers",
        title: "Sweep the Layers…",
        picker: "evaluate",
        detail: "Find the layer that separates the labels best",
      },
    ],
    title: "Sweep the Layers",
    verb: "Sweep",
    needsLabels: true,
  },
} satisfies Spec;

export type SweepInput = z.input<typeof spec.input>;
