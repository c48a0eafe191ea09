import * as z from "zod";
import { selectionInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { datasetInput, sourcesInput } from "../shared/review-inputs";

export const spec = {
  name: "findDisputes",
  command: "review queue",
  summary: "rank the traces whose labels a detector, a probe or a rater contradicts",
  input: z.strictObject({ ...datasetInput, ...selectionInput, ...sourcesInput }),
} satisfies Spec;
