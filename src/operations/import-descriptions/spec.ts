import * as z from "zod";
import { field } from "../../session/field";
import { lensInput, mappingInput } from "../../session/inputs";
import type { Spec } from "../operation";

export const spec = {
  name: "importDescriptions",
  command: "features import",
  summary: "keep descriptions of the lens's features from other files, in tracescope.descriptions.jsonl",
  input: z.strictObject({
    files: field(
      z.array(z.string().min(1)).min(1),
      "rows of a feature and its description, or a Neuronpedia export; or folders of these",
      { usage: "<files...>" },
    ),
    madeForThisSae: field(z.boolean().optional(), "confirm that they describe this SAE, for files that do not say"),
    encoding: mappingInput.encoding,
    ...lensInput,
  }),
} satisfies Spec;
