import * as z from "zod";
import type { LeftOut } from "../../protocol/report";
import { amendField, field } from "../../session/field";
import { endpointInput, fileInput, lensInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { type AskingReport, dryRunInput } from "../shared/describing";
import { type Described, topField } from "../shared/features";

export const spec = {
  name: "selectFeatures",
  command: "features select",
  summary: "of the features that fire more on positives, list those that a model judges to be about a topic",
  input: z.strictObject({
    ...fileInput,
    about: field(z.string().trim().min(1, "Say what the features are to be about."), "the topic, in a few words", {
      title: "About",
    }),
    candidates: field(z.int().min(0).default(100), "of the most selective features to rate; 0 for all", {
      title: "Features to rate",
    }),
    top: amendField(topField("features", 20), { title: "Most to keep" }, "the most features to keep; 0 for all"),
    ...dryRunInput,
    ...endpointInput,
    ...traceInput,
    ...lensInput,
  }),
  csvTable: "features",
  editor: {
    commands: [
      {
        id: "selectFeatures",
        title: "Select Features About a Topic…",
        picker: "train",
        detail: "Have a model choose a probe's features by their descriptions",
      },
    ],
    title: "Select Features About a Topic",
    verb: "Select",
    needsLabels: true,
  },
} satisfies Spec;

export type SelectInput = z.input<typeof spec.input>;

export interface RatedFeature extends Described {
  /** (mean₊ − mean₋) / (mean₊ + mean₋) of its peaks. */
  readonly selectivity: number;
  /** The model's expected answer, from 1 for unrelated to 5. */
  readonly rating: number;
}

export interface SelectResult extends AskingReport {
  readonly about: string;
  readonly candidates: number;
  /** The best rated first. */
  readonly features: readonly RatedFeature[];
  /** Their indices, as `probe train --features` takes them. */
  readonly list: string;
  readonly rejected: readonly RatedFeature[];
  readonly leftOut: readonly LeftOut[];
}
