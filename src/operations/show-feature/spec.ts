import * as z from "zod";
import type { FeatureProfile, FeatureUsage, LogitEffects } from "../../protocol/features";
import { fileInput, lensInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { featureInput, topField } from "../shared/features";

/** The editor has a page of its own for a feature, which fills in part by part. */
export const spec = {
  name: "showFeature",
  command: "features show",
  summary: "show a feature's page: its passages, firing rates, tokens, neighbours and weights",
  input: z.strictObject({
    ...featureInput,
    ...fileInput,
    top: topField("of the strongest passages", 10),
    ...traceInput,
    ...lensInput,
  }),
} satisfies Spec;

export interface FeatureReport extends FeatureProfile, FeatureUsage {
  readonly effects: LogitEffects;
}
