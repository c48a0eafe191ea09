import * as z from "zod";
import { field, inputs, type Spec } from "../../api";

export const spec = {
  name: "personaDirections",
  command: "ask directions",
  summary: "give the cosines and transfer of the harm and self-assessment directions of a persona run",
  input: z.strictObject({
    folder: field(z.string().min(1), 'the --out of "ask persona"', { usage: "<folder>" }),
    layers: field(z.array(z.int().min(0)).optional(), "the blocks after which the model is read", {
      title: "Layers",
      blank: "every 8th",
    }),
    method: field(z.enum(["difference", "logistic"]).default("difference"), "how a direction is fitted", {
      title: "Method",
      labels: { difference: ["Difference of means"], logistic: ["Logistic regression"] },
    }),
    ...inputs.pageInput,
    ...inputs.versusInput,
    ...inputs.lensInput,
  }),
  // It starts from a button on a persona run's page.
  editor: { commands: [], title: "Harm and Self-Assessment Directions", verb: "Compare" },
} satisfies Spec;
