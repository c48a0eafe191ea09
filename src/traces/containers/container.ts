import type { Region } from "../../store/byte-reader";
import type { ScratchWriter } from "../../store/scratch-file";
import type { Fields } from "../fields";
import type { Mapping } from "../mapping";

/** Counted from 0, the column in bytes. */
export interface TextPosition {
  readonly line: number;
  readonly column: number;
}

/** A row of a file, or the reason why it cannot be read. Either takes up a position. */
export type Row = {
  /** Absent in a file that has no lines. */
  readonly at?: TextPosition;
  /** The share of the file that lies behind it. */
  readonly progress: number;
} & ({ readonly value: unknown; readonly source?: Source } | { readonly problem: string });

/** Where a row stands as JSON, so that it can be read again from there. */
interface Source extends Region {
  /** Set in JSON Lines, where the reading can go on from here when the file has grown. */
  readonly lineEnd?: number;
}

export interface Opening {
  readonly file: string;
  /** In a folder, its path from there. */
  readonly name?: string;
  readonly mapping: Mapping;
  /** Of a dump: its table of labels, whose rows are by id. */
  readonly table?: { readonly file: string; readonly load: () => Promise<ReadonlyMap<string, Fields>> };
  /** Set where the mapping's encoding is the stored one, and is yet to be checked against the file. */
  readonly isEncodingStored?: boolean;
  readonly scratch: ScratchWriter;
  /** Says something of the file that costs no row. */
  readonly warn: (message: string) => void;
  /** Where JSON Lines were left off. */
  readonly from?: { readonly offset: number; readonly line: number };
}

/** Throws an `InputError` where the file, or the rest of it, cannot be read. */
export type Container = (opening: Opening) => AsyncIterable<Row>;

/** Tells a file that cannot be opened from one that a library cannot make sense of. */
export function isSystemError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}
