/** A dump is a trace file that holds its traces' activations. */
import { isDeepStrictEqual } from "node:util";
import { sha256 } from "../../store/hash";
import type { Trace, Turn } from "../trace";

export const EXPORT_FORMAT = "tracescope-export";

export const DUMP_POOLINGS = ["mean", "max", "last"] as const;
export const DUMP_PRECISIONS = ["float32", "float16", "bfloat16", "fast"] as const;

/** What a dump's activations are of, as its metadata says, or else its user. */
export interface Dump {
  /** An id on the hub, or an absolute path. */
  readonly model: string;
  readonly adapters: readonly string[];
  /** The model's, up to the first hook. */
  readonly fingerprint?: string;
  /** Null for one that only a server had. */
  readonly adapterFingerprints?: readonly (string | null)[];
  /** In the order of the file. Absent where nobody has named them. */
  readonly hooks?: readonly string[];
  /** One for each hook. */
  readonly widths: readonly number[];
  readonly precision: (typeof DUMP_PRECISIONS)[number];
  /** Set where a trace has one row, and not one for each token. */
  readonly pooling?: (typeof DUMP_POOLINGS)[number];
}

/** Where a trace's activations lie. */
export interface DumpPlace {
  readonly dump: Dump;
  readonly file: string;
  /** Changes when the file does. */
  readonly stamp: string;
  readonly firstRow: number;
  readonly rows: number;
  /** Of the turns as they were found. The activations are not those of any edit of them. */
  readonly textHash: string;
}

export function isDumpFile(file: string): boolean {
  return /\.safetensors$/i.test(file);
}

export function getDump(trace: Pick<Trace, "turns">): Dump | null {
  return trace.turns.at(0)?.dumpPlace?.dump ?? null;
}

/** Whether a lens that was opened for one trace reads the other: both are of no dump, or of dumps of one kind. */
export function haveSameSource(...traces: [Pick<Trace, "turns">, Pick<Trace, "turns">]): boolean {
  const [first, second] = traces.map(getDump);
  return isDeepStrictEqual(first, second);
}

/** The text that the model saw, markers included. */
export function joinSeenText(turns: readonly Turn[]): string {
  return turns.map(({ before = "", text, after = "" }) => before + text + after).join("");
}

export function hashSeenText(turns: readonly Turn[]): string {
  return sha256(JSON.stringify(turns.map(({ role, before, text, after }) => [role, before, text, after])));
}

export function placeInDump(turns: readonly Turn[], place: Omit<DumpPlace, "textHash">): Turn[] {
  return turns.with(0, { ...turns[0], dumpPlace: { ...place, textHash: hashSeenText(turns) } });
}
