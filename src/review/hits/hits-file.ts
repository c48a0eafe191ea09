/** A scan's hits as a trace file, which a judge and a review take like any other. */
import path from "node:path";
import * as z from "zod";
import type { ListedHit } from "../../protocol/hits";
import { InputError } from "../../store/errors";
import { buildContent } from "../../traces/rewrite/content";
import { FOLD_GROUP, type Label, type Trace } from "../../traces/trace";

const PREFIX = "hit.";

const hitSchema = z.object({
  probe: z.string(),
  /** The way to the probe from the hits file, or a bundled probe's name. */
  probe_file: z.string(),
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
  /** It is a hit of an earlier scan only, and stays because it has votes. */
  earlier: z.boolean().optional(),
});

export type StoredHit = z.output<typeof hitSchema>;
/** What all the hits of a scan say of where they are from. */
export type HitOrigin = Pick<StoredHit, "probe_file" | "dump">;
export type HitFigures = Omit<StoredHit, keyof HitOrigin | "group">;

/** It has no label, as that is what the triage gives it. */
export function buildHitRow({ id, turns }: Trace, hit: StoredHit, foldGroup: Label | undefined): object {
  return { id, hit, [FOLD_GROUP]: foldGroup, ...buildContent(turns) };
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
