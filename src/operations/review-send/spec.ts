import * as z from "zod";
import type { Spec } from "../operation";
import { bundleInput, raterInput } from "../shared/review-inputs";

export const spec = {
  name: "sendVotes",
  command: "review send",
  summary: "write a rater's votes, and the review that they belong to, as one file",
  input: z.strictObject({ ...bundleInput, ...raterInput }),
} satisfies Spec;
