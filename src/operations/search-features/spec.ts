import * as z from "zod";
import type { Description } from "../../protocol/descriptions";
import { field } from "../../session/field";
import { lensInput } from "../../session/inputs";
import type { Spec } from "../operation";
import type { Described } from "../shared/features";

export const spec = {
  name: "searchFeatures",
  command: "features search",
  summary: "find features by the words of their descriptions, and by their meaning",
  input: z.strictObject({
    words: field(z.array(z.string()).min(1), "a match by word has all of them", { usage: "<words...>" }),
    in: field(z.string().min(1).optional(), "also search the tokens that each feature fires on in these traces", {
      usage: "--in <file>",
    }),
    by: field(
      z.enum(["word", "meaning"]).optional(),
      "meaning also finds similar descriptions, and downloads a model for that",
      {
        blank: "meaning, once that model is on this machine",
      },
    ),
    ...lensInput,
  }),
  hasRows: true,
} satisfies Spec;

export interface FoundFeature {
  readonly index: number;
  /** Of one that was found by meaning alone: the cosine between the query and its nearest description. */
  readonly similarity?: number;
  /** From every source. */
  readonly descriptions: readonly Description[];
}

/** A feature with its best description. */
export interface Match extends Described, Pick<FoundFeature, "similarity"> {
  /** The description that matches by word, where that is not the best one. */
  readonly foundIn?: Description;
}
