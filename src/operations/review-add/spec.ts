import * as z from "zod";
import { field } from "../../session/field";
import type { Spec } from "../operation";
import { datasetInput } from "../shared/review-inputs";

export const spec = {
  name: "addVotes",
  command: "review add",
  summary: "add the votes, or the review, that others have sent",
  input: z.strictObject({
    ...datasetInput,
    votes: field(z.array(z.string().min(1)).min(1), 'files from "review send" or "review share", or logs of raters', {
      usage: "<votes...>",
    }),
  }),
  hasRows: true,
} satisfies Spec;
