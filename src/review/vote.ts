/** A line of a rater's log. */
import * as z from "zod";
import { raterKey } from "../protocol/raters";
import { SHA256_PATTERN } from "../store/hash";
import { versionSchema } from "../store/json";
import { labelSchema } from "./detector";
import { referenceSchema, type Resolved } from "./references";

const time = z.iso.datetime({ offset: true });
const name = z.string().trim().refine(raterKey);

/** All that one rater makes of one trace, as of one moment. */
export const voteSchema = z.object({
  version: versionSchema,
  ...referenceSchema.shape,
  hash: z.string().regex(SHA256_PATTERN),
  /** Null while there is only a note or evidence, and after an undo. */
  label: labelSchema.nullable(),
  note: z.string().default(""),
  evidence: z
    .array(z.object({ turn: z.int().min(0), start: z.int().min(0), end: z.int().min(0), quote: z.string() }))
    .default([]),
  rater: name,
  /** The names that the rater has corrected. Lines under those are this rater's too. */
  formerly: z.array(name).optional(),
  time,
  /** Whether the trace's label had not been shown to the rater by then. */
  blind: z.boolean(),
  /** The rater has seen the whole dataset's labels, so none of their later votes on it is blind. */
  sawLabels: z.literal(true).optional(),
  decision: z.literal(true).optional(),
  /** The time of the line that this one takes back. */
  undoes: time.optional(),
});

export type StoredVote = z.output<typeof voteSchema>;
export type Vote = Resolved<StoredVote>;

export interface Log {
  /** The earliest first. */
  readonly votes: readonly StoredVote[];
  /** Each has cost a vote, or may have. */
  readonly problems: readonly string[];
  /** Those of the problems that leave it unknown which votes stand. */
  readonly doubts: readonly string[];
}
