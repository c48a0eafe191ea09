/** What a trace carries of the dump that it comes from. */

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
