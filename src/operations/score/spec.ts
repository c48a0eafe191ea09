import * as z from "zod";
import type { Notice } from "../../analysis/trace-analysis";
import { field } from "../../session/field";
import { fileInput, forceInput, lensInput, shardInput, traceInput } from "../../session/inputs";
import type { SourceKind } from "../../sources/capabilities";
import type { SourcePrecision } from "../../sources/source";
import type { Label, Trace } from "../../traces/trace";
import type { Spec } from "../operation";

export const spec = {
  name: "score",
  command: "score",
  summary: "give each trace's score under each probe",
  input: z.strictObject({
    ...fileInput,
    out: field(
      z
        .string()
        .regex(/\.(?:csv|parquet)$/, "Its name has to end in .csv or .parquet.")
        .optional(),
      "also write the table, as .csv or .parquet",
      { usage: "--out <file>" },
    ),
    ...forceInput,
    ...traceInput,
    ...shardInput,
    ...lensInput,
  }),
  hasRows: true,
  editor: {
    commands: [
      {
        id: "scoreAll",
        title: "Score All",
        icon: "run-all",
        picker: "evaluate",
        detail: "Give each listed trace its score",
        ignoresFiles: true,
        skipsForm: true,
      },
    ],
    title: "Score All",
    verb: "Score",
    fillsList: true,
    shows: "nothing",
  },
} satisfies Spec;

export interface ScoreRow {
  readonly id: string;
  readonly label: Label | null;
  /** By the probe's name. Null where the trace has no token to score. */
  readonly scores: Readonly<Record<string, number | null>>;
  readonly flagged: Readonly<Record<string, boolean>>;
  /** From 0 to 100, for each probe that is calibrated. Absent where none is. */
  readonly percentiles?: Readonly<Record<string, number | null>>;
  /** How many the model read, scored or not. Null for a pooled dump, which does not say. */
  readonly tokens: number | null;
  /** The row's other fields. */
  readonly fields: NonNullable<Trace["fields"]>;
  readonly source?: SourceKind;
  readonly precision?: SourcePrecision;
  readonly notices?: readonly Notice[];
}

export interface ScoreSummary {
  readonly evidence: readonly string[];
}
