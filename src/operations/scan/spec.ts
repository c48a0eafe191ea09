import * as z from "zod";
import { HITS_SUFFIX, type ListedHit } from "../../protocol/hits";
import { amendField, field } from "../../session/field";
import { fileInput, forceInput, shardInput, traceInput } from "../../session/inputs";
import type { SourceStamp } from "../../sources/source";
import type { Role } from "../../traces/trace";
import type { Spec } from "../operation";
import { lensPartsInput, probeField } from "../shared/probe-input";

export const MOST_HITS = 1000;

export const spec = {
  name: "scan",
  command: "scan",
  summary: "find the traces that a probe scores highest, in a file or folder of any size",
  input: z.strictObject({
    ...fileInput,
    probe: amendField(probeField, { usage: "--probe <file|name>" }),
    top: field(z.int().min(1).optional(), "the n highest scores, flagged or not", {
      title: "Hits",
      blank: `the flagged traces, up to ${MOST_HITS}`,
    }),
    out: field(z.string().min(1).optional(), `also save the hits for triage, as NAME${HITS_SUFFIX}`, {
      usage: "--out <file>",
    }),
    follow: field(z.boolean().optional(), "keep scanning what is added, until it is cancelled", {
      title: "Follow as it grows",
    }),
    ...forceInput,
    ...traceInput,
    ...shardInput,
    ...lensPartsInput,
    precision: amendField(
      lensPartsInput.precision,
      { blank: "fast" },
      "of the first reading; hits and near misses are always read at exact",
    ),
  }),
  hasRows: true,
  editor: {
    commands: [{ id: "scan", title: "Scan Traces for Hits…", icon: "telescope" }],
    title: "Scan Traces for Hits",
    verb: "Scan",
    shows: "message",
  },
} satisfies Spec;

export type ScanInput = z.input<typeof spec.input>;

export interface ScanRow extends ListedHit, SourceStamp {
  /** Each scored turn, with the score of its tokens alone. They were read after the turns before it. */
  readonly turns: readonly { readonly turn: number; readonly role: Role; readonly score: number }[];
}

export interface ScanCounts {
  readonly traces: number;
  /** Those that an earlier run had read. */
  readonly recalled: number;
  readonly scored: number;
  readonly flagged: number;
  /** Those that were not read again at `exact`. */
  readonly onlyFast: number;
  /** Between a trace's two scores. Null where none was read twice. */
  readonly largestDifference: number | null;
}

export interface ScanSummary extends ScanCounts {
  readonly probe: string;
  readonly hits: number;
  /** The false-positive rate that the probe is calibrated to. */
  readonly expectedRate?: number;
  readonly notes: readonly string[];
  /** The file of hits, if one was written. */
  readonly output?: string;
}
