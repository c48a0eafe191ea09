import * as z from "zod";
import type { Excess } from "../../analysis/features/differences";
import { fileInput, lensInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { type Described, topField } from "../shared/features";

export const spec = {
  name: "diffFeatures",
  command: "features diff",
  summary: "list the features whose peaks differ most between two traces",
  input: z.strictObject({ ...fileInput, top: topField("features for each trace", 10), ...traceInput, ...lensInput }),
  hasRows: true,
} satisfies Spec;

/** The features that are stronger in one trace than in the other. */
export interface DiffFeaturesRow {
  readonly id: string;
  readonly other: string;
  readonly features: readonly (Excess & Described)[];
}
