import * as z from "zod";
import type { buildInspection } from "../../analysis/inspection";
import { type Legend as Scale, MODEL_TINTS, type View } from "../../protocol/reading";
import type { SourceStamp } from "../../sources/source";
import { amendField, field } from "../../session/field";
import {
  fileInput,
  forceInput,
  givenTraceInput,
  lensInput,
  pageInput,
  shardInput,
  traceInput,
} from "../../session/inputs";
import type { Spec } from "../operation";
import { secondModelInput } from "../shared/versus-input";

const isView = (value: unknown) => z.object({ chartedFeatures: z.array(z.int()) }).safeParse(value).success;

/** In the editor, a trace's page shows all this, and the operation only writes files. */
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
    predictions: field(z.boolean().optional(), "add each token's surprisal and the likeliest tokens in its place"),
    ...secondModelInput,
    tint: field(z.enum(MODEL_TINTS).optional(), "tint by this in place of the probe", {
      blank: "kl with a second model, surprisal with --predictions",
    }),
    html: amendField(pageInput.html, {}, "write the traces as one page, with tints, hovers, chart and explanation"),
    out: field(
      z.string().endsWith(".parquet", "Its name has to end in .parquet.").optional(),
      "write a row for each token, as .parquet",
      { usage: "--out <file>" },
    ),
    ...forceInput,
    view: field(z.custom<View>(isView).optional(), "what the page is tinted by, and charts", { usage: false }),
    ...givenTraceInput,
    ...traceInput,
    ...shardInput,
    ...lensInput,
  }),
  hasRows: true,
  editor: { commands: [], title: "Export Traces", verb: "Export", shows: "nothing" },
} satisfies Spec;

export type InspectInput = z.output<typeof spec.input>;

export type Inspection = ReturnType<typeof buildInspection> & SourceStamp;

export interface Legend {
  /** The probe that tints the text. */
  readonly probe?: string;
  /** Set where the model's predictions tint it instead. */
  readonly scale?: Scale;
  readonly evidence: readonly string[];
}
