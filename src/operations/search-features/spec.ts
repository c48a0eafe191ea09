import * as z from "zod";
import type { Description } from "../../protocol/descriptions";
import { field } from "../../session/field";
import { lensInput } from "../../session/inputs";
import type { Spec } from "../operation";
import type { Described } from "../shared/features";

export const spec = {
  name: "searchFeatures",
  command: "features search",
  summary: "find features by their descriptions",
  input: z.strictObject({
    words: field(z.array(z.string()).min(1), "all of them have to occur", { usage: "<words...>" }),
    in: field(z.string().min(1).optional(), "also search the tokens that each feature fires on in these traces", {
      usage: "--in <file>",
    }),
    ...lensInput,
  }),
  hasRows: true,
} satisfies Spec;

export interface FoundFeature {
  readonly index: number;
  /** From every source. */
  readonly descriptions: readonly Description[];
}

/** Each with its best description. */
export type Matches = readonly Described[];
