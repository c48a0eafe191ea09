import * as z from "zod";
import { field } from "../../session/field";
import { lensInput } from "../../session/inputs";
import type { Spec } from "../operation";

export const spec = {
  name: "askNeuronpedia",
  command: "features neuronpedia",
  summary: "ask Neuronpedia what features mean; this sends the SAE's id and their indices",
  input: z.strictObject({
    features: field(z.array(z.int().min(0)).min(1), "their indices", { usage: "<features...>" }),
    ...lensInput,
  }),
  hasRows: true,
} satisfies Spec;
