import * as z from "zod";
import { field } from "../../session/field";
import type { Spec } from "../operation";
import { datasetInput, raterInput } from "../shared/review-inputs";

export const spec = {
  name: "vote",
  command: "review vote",
  summary: "add a vote to a rater's log",
  input: z.strictObject({
    ...datasetInput,
    id: field(z.string(), "the trace", { usage: "<id>" }),
    label: field(z.string(), 'one of the labels, or "unsure"', { usage: "<label>" }),
    ...raterInput,
    note: field(z.string().optional(), "why"),
    decide: field(z.boolean().optional(), "settle the label, as an adjudicator"),
    sawLabel: field(
      z.boolean().optional(),
      "the rater has seen the label or scores of the trace, so the vote is not blind",
    ),
  }),
} satisfies Spec;
