import * as z from "zod";
import type { Spec } from "../operation";
import { bundleInput } from "../shared/review-inputs";

export const spec = {
  name: "shareReview",
  command: "review share",
  summary: "write the queue, the label choices and the guide as one file, for the raters",
  input: z.strictObject(bundleInput),
} satisfies Spec;
