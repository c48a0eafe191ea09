/** A scan's hits as a trace file, which a judge and a review take like any other. */
import path from "node:path";
import * as z from "zod";
import type { ListedHit } from "../../protocol/hits";
import { InputError } from "../../store/errors";
import { buildContent } from "../../traces/rewrite/content";
import { FOLD_GROUP, hashTrace, type Label, type Trace } from "../../traces/trace";

const PREFIX = "hit.";

const hitSchema = z.object({
  probe: z.string(),
  /** The way to the probe from the hits file, or a bundled probe's name. */
  probe_file: z.string(),
  /** With a bundled probe, as one name stands for a probe of each of several models. */
  model: z.string().optional(),
  /** The way to the dump that was scanned, whose activations no text gives back. */
  dump: z.string().optional(),
  score: z.number(),
  percentile: z.number().optional(),
  flagged: z.boolean(),
  /** The passage, in UTF-16 units of that turn's text. */
  turn: z.int().optional(),
  start: z.int().optional(),
  end: z.int().optional(),
  /** Traces that share it are not independent. */
  group: z.string(),
  /** It is a hit of an earlier scan only, and stays because it is under review. */
  earlier: z.boolean().optional(),
});

export type StoredHit = z.output<typeof hitSchema>;
/** What all the hits of a scan say of where they are from. */
export type HitOrigin = Pick<StoredHit, "probe_file" | "model" | "dump">;
export type HitFigures = Omit<StoredHit, keyof HitOrigin | "group">;

/** It has no label, as that is what the triage gives it. */
export function buildHitRow({ id, turns }: Trace, hit: StoredHit, foldGroup: Label | undefined): object {
  // Without the ids that were sampled, the text would be tokenised afresh and get another score.
  const { tokenIds, promptTokenIds } = turns[0];
  const sampled = { token_ids: tokenIds, prompt_token_ids: promptTokenIds };
  return { id, hit, [FOLD_GROUP]: foldGroup, ...buildContent(turns), ...sampled };
}

/** What the votes on a trace's hit are filed under. Its row has only the word that stands for a picture or a sound. */
export function hashHit({ turns }: Pick<Trace, "turns">): string {
  return hashTrace({ turns: turns.map((turn) => ({ ...turn, mediaHash: undefined })) });
}

export function findHit({ fields = {} }: Trace): StoredHit | undefined {
  const own = Object.entries(fields).filter(([name]) => name.startsWith(PREFIX));
  return hitSchema.safeParse(Object.fromEntries(own.map(([name, value]) => [name.slice(PREFIX.length), value]))).data;
}

export function requireHit(trace: Trace, file: string): StoredHit {
  const hit = findHit(trace);
  if (hit) return hit;
  throw new InputError(
    `${path.basename(file)} is not a file of hits: its trace ${trace.id} has no whole "hit". Scan it, and triage the hits that the scan saves.`,
  );
}

export function listHit({ id, turns }: Trace, hit: HitFigures): ListedHit {
  const { score, percentile, flagged, turn, start, end } = hit;
  const passage = turn === undefined ? undefined : turns.at(turn)?.text.slice(start, end);
  return { id, score, percentile: percentile ?? null, turn: turn ?? null, passage: passage ?? null, flagged };
}
