import * as z from "zod";
import { field } from "../../session/field";
import { forceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { datasetInput } from "../shared/review-inputs";

export const spec = {
  name: "exportReview",
  command: "review export",
  summary: "write the dataset with its settled labels, a list of changes, and a CSV for spreadsheets",
  input: z.strictObject({
    ...datasetInput,
    out: field(z.string().min(1), "the new trace file; the other two go beside it", { usage: "--out <file>" }),
    ...forceInput,
  }),
} satisfies Spec;
