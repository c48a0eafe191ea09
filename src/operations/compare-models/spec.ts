import * as z from "zod";
import type { Differences, FeatureShift, Place } from "../../analysis/predictions/differences";
import { field } from "../../session/field";
import { fileInput, lensInput, pageInput, traceInput } from "../../session/inputs";
import type { SourceStamp } from "../../sources/source";
import type { Spec } from "../operation";
import type { Described } from "../shared/features";
import { secondModelInput } from "../shared/versus-input";

export const spec = {
  name: "compareModels",
  command: "compare-models",
  summary: "list the passages and features in which an adapter or another model differs most",
  input: z.strictObject({
    ...fileInput,
    ...secondModelInput,
    by: field(z.enum(["kl", "distance"]).default("kl"), "what ranks the passages", {
      title: "Rank passages by",
      labels: {
        kl: ["KL", "How far the two models' predictions differ"],
        distance: ["Distance", "How far their activations at the lens's hook differ"],
      },
    }),
    top: field(z.int().min(1).default(10), "passages and features to list", { usage: "--top <k>", title: "How many" }),
    ...traceInput,
    ...pageInput,
    ...lensInput,
  }),
  csvTable: "passages",
  editor: {
    commands: [{ id: "compareModels", title: "Compare Two Models…" }],
    title: "Compare Two Models",
    verb: "Compare",
  },
} satisfies Spec;

export type CompareModelsInput = z.input<typeof spec.input>;

/** The argument of the step "show place". */
export interface ShownPlace extends Place {
  /** What to highlight there, if not the difference. */
  readonly feature?: number;
}

export interface ModelComparison extends Differences, SourceStamp {
  readonly model: string;
  readonly versus: string;
  readonly hook: string;
  readonly by: "kl" | "distance";
  readonly features: readonly (FeatureShift & Described)[];
  readonly notes: readonly string[];
}
