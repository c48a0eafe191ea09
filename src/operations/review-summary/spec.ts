import * as z from "zod";
import type { Spec } from "../operation";
import { datasetInput, sourcesInput } from "../shared/review-inputs";

export const spec = {
  name: "summariseReview",
  command: "review summary",
  summary: "give progress, agreement, the changed labels, and each detector's AUROC before and after",
  input: z.strictObject({ ...datasetInput, ...sourcesInput }),
} satisfies Spec;
