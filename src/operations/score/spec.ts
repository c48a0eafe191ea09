import * as z from "zod";
import type { Notice } from "../../analysis/trace-analysis";
import { fileInput, lensInput, shardInput, traceInput } from "../../session/inputs";
import type { SourceKind } from "../../sources/capabilities";
import type { SourcePrecision } from "../../sources/source";
import type { Label } from "../../traces/trace";
import type { Spec } from "../operation";

export const spec = {
  name: "score",
  command: "score",
  summary: "give each trace's score under each probe",
  input: z.strictObject({ ...fileInput, ...traceInput, ...shardInput, ...lensInput }),
  hasRows: true,
  editor: {
    commands: [{ id: "scoreAll", title: "Score All", icon: "run-all", skipsForm: true }],
    title: "Score All",
    verb: "Score",
    shows: "nothing",
  },
} satisfies Spec;

export interface ScoreRow {
  readonly id: string;
  readonly label: Label | null;
  /** By the probe's name. Null where the trace has no token to score. */
  readonly scores: Readonly<Record<string, number | null>>;
  readonly source?: SourceKind;
  readonly precision?: SourcePrecision;
  readonly notices?: readonly Notice[];
}

export interface ScoreSummary {
  readonly evidence: readonly string[];
}
