import * as z from "zod";
import { amendField, field } from "../../session/field";
import { endpointInput, fileInput, forceInput, lensInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { type AskingReport, dryRunInput } from "../shared/describing";
import { topField } from "../shared/features";

export const spec = {
  name: "describeFeatures",
  command: "features describe",
  summary: "have the lens's model, or an endpoint, describe features from their passages, and score each description",
  input: z.strictObject({
    ...fileInput,
    features: field(
      z.union([z.enum(["ranked", "all"]), z.array(z.int().min(0)).min(1)]).default("ranked"),
      "ranked, all, or a list such as 3,17,205",
      {
        usage: "--features <choice>",
        title: "Features",
        labels: {
          ranked: ["ranked", "Those that separate the labels best. Without labels, the strongest"],
          all: ["all", "Every feature that fires in the traces"],
        },
      },
    ),
    top: amendField(
      topField("features", 20),
      { title: "How many", when: { features: "ranked" } },
      "ranked features to describe; 0 for all",
    ),
    ...dryRunInput,
    force: amendField(forceInput.force, { title: "Describe again" }, "also those that this model has described before"),
    ...endpointInput,
    ...traceInput,
    ...lensInput,
  }),
  csvTable: "descriptions",
  editor: {
    commands: [
      {
        id: "describeFeatures",
        title: "Describe Features…",
        icon: "sparkle",
        picker: "ask",
        detail: "Have a model say what features fire on, and score what it says",
      },
    ],
    title: "Describe Features",
    verb: "Describe",
  },
} satisfies Spec;

export type DescribeInput = z.input<typeof spec.input>;

export interface DescribeResult extends AskingReport {
  /** The name of the file in which the descriptions are kept. */
  readonly output: string;
  /** How many features the requests are for. */
  readonly due: number;
  /** Those that this model has described, now or before. */
  readonly features: readonly {
    readonly index: number;
    readonly description: string;
    readonly source: string;
    /** The detection score. Null where the feature fires in too few traces. */
    readonly score: number | null;
    readonly isNew: boolean;
  }[];
  /** Those that fire in none of the traces. */
  readonly silent: readonly number[];
}
