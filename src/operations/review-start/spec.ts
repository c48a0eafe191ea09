import * as z from "zod";
import { DEFAULT_AGREEING } from "../../review/folder";
import { WHOLE_SET_TRACES } from "../../review/queue";
import { field } from "../../session/field";
import type { Label } from "../../traces/trace";
import type { Spec } from "../operation";
import { datasetInput, sourcesInput } from "../shared/review-inputs";

export const spec = {
  name: "startReview",
  command: "review start",
  summary: "save a queue, the label choices and a guide for the whole team",
  input: z.strictObject({
    ...datasetInput,
    addLabels: field(z.array(z.string().min(1)).optional(), "more labels to vote for", {
      usage: "--add-labels <labels>",
      accumulates: true,
    }),
    agreeing: field(z.int().min(1).default(DEFAULT_AGREEING), "how many raters a majority needs"),
    all: field(z.boolean().optional(), `queue every trace even of a set over ${WHOLE_SET_TRACES}`),
    ...sourcesInput,
  }),
} satisfies Spec;

export interface StartedReview {
  readonly folder: string;
  readonly labels: readonly Label[];
  /** The ids of the traces, in the order in which raters see them. */
  readonly queue: readonly string[];
}
