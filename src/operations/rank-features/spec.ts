import * as z from "zod";
import type { Ranking } from "../../protocol/features";
import { fileInput, lensInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";
import { type Described, topField } from "../shared/features";

/** In the editor, the Features view shows its result. */
export const spec = {
  name: "rankFeatures",
  command: "features rank",
  summary: "rank the features by how well they separate the labels",
  input: z.strictObject({ ...fileInput, top: topField("features", 20), ...traceInput, ...lensInput }),
  editor: {
    commands: [{ id: "rankFeatures", title: "Rank Features by Label", picker: "evaluate", skipsForm: true }],
    title: "Rank Features by Label",
    verb: "Rank",
    needsLabels: true,
    shows: "nothing",
  },
} satisfies Spec;

export type RankInput = z.input<typeof spec.input>;

export interface RankResult extends Ranking {
  readonly features: readonly (Ranking["features"][number] & Described)[];
}
