import * as z from "zod";
import type { LogitLensToken } from "../../analysis/predictions/logit-lens";
import { amendField, field } from "../../session/field";
import { fileInput, givenTraceInput, lensInput, mappingInput, pageInput } from "../../session/inputs";
import type { SourceStamp } from "../../sources/source";
import type { Spec } from "../operation";

export const DEFAULT_TOKENS = 20;

export const spec = {
  name: "logitLens",
  command: "logit-lens",
  summary: "show the likeliest next tokens after each layer, for some tokens of a trace",
  input: z.strictObject({
    file: amendField(fileInput.file, { title: undefined }),
    id: field(z.string().min(1).optional(), "the trace's id", { usage: "--trace <id>", blank: "the first" }),
    ...givenTraceInput,
    tokens: field(z.array(z.int().min(0)).min(1).optional(), "their positions, such as 10-29", {
      usage: "--tokens <positions>",
      title: "Tokens",
      blank: `the last ${DEFAULT_TOKENS}`,
    }),
    top: field(z.int().min(1).max(100).default(5), "likeliest tokens to keep for each layer", {
      usage: "--top <k>",
      title: "Likeliest tokens",
    }),
    ...mappingInput,
    ...pageInput,
    ...lensInput,
  }),
  csvTable: "logit lens",
  editor: {
    commands: [{ id: "showLogitLens", title: "Show the Logit Lens", skipsForm: true }],
    title: "Logit Lens",
    verb: "Show",
  },
} satisfies Spec;

export type LogitLensInput = z.input<typeof spec.input>;

export interface LogitLens extends SourceStamp {
  readonly id: string;
  /** With its adapters. */
  readonly model: string;
  readonly tokens: readonly LogitLensToken[];
}
