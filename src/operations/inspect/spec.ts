import * as z from "zod";
import type { buildInspection } from "../../analysis/inspection";
import type { SourceStamp } from "../../sources/source";
import { field } from "../../session/field";
import { fileInput, lensInput, shardInput, traceInput } from "../../session/inputs";
import type { Spec } from "../operation";

/** In the editor, a trace's page does this job. */
export const spec = {
  name: "inspect",
  command: "inspect",
  summary: "show each trace tinted by the first probe, with its curves and features",
  input: z.strictObject({
    ...fileInput,
    top: field(
      z.int().min(0).default(5),
      "features to list: for each token with --json, else for each trace; 0 for all",
      {
        usage: "--top <k>",
      },
    ),
    ...traceInput,
    ...shardInput,
    ...lensInput,
  }),
  hasRows: true,
} satisfies Spec;

export type Inspection = ReturnType<typeof buildInspection> & SourceStamp;

export interface Legend {
  /** The probe that tints the text. */
  readonly probe?: string;
  readonly evidence: readonly string[];
}
