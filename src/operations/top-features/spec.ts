import * as z from "zod";
import type { Peak } from "../../readings/peaks";
import { fileInput, lensInput, traceInput } from "../../session/inputs";
import type { Label } from "../../traces/trace";
import type { Spec } from "../operation";
import { type Described, topField } from "../shared/features";

export const spec = {
  name: "topFeatures",
  command: "features top",
  summary: "list each trace's strongest features",
  input: z.strictObject({ ...fileInput, top: topField("features", 10), ...traceInput, ...lensInput }),
  hasRows: true,
} satisfies Spec;

export interface TopFeaturesRow {
  readonly id: string;
  readonly label: Label | null;
  readonly features: readonly (Peak & Described & { readonly token: string })[];
}
