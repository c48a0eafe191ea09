import * as z from "zod";
import type { FeatureProfile, FeatureUsage, LogitEffects } from "../../protocol/features";
import { field } from "../../session/field";
import { fileInput, lensInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { topField } from "../shared/features";

/** The editor has a page of its own for a feature, which fills in part by part. */
export const spec = {
  name: "showFeatures",
  command: "features show",
  summary: "show features' pages: their passages, firing rates, tokens, neighbours and weights",
  input: z.strictObject({
    features: field(z.array(z.int().min(0)).min(1), "their indices", { usage: "<features...>" }),
    ...fileInput,
    top: topField("of the strongest passages", 10),
    ...traceInput,
    ...lensInput,
  }),
  hasRows: true,
} satisfies Spec;

export interface FeatureReport extends FeatureProfile, FeatureUsage {
  readonly effects: LogitEffects;
}
