/** How a vote, a queue or a prediction names its trace, and which trace one means that names only a text. */
import * as z from "zod";
import { sha256, SHA256_PATTERN } from "../store/hash";
import { hashTrace, computeTextHash, type Trace } from "../traces/trace";
import type { Item } from "./dataset";

export const referenceSchema = z.strictObject({
  id: z.string(),
  hash: z.string().describe("The SHA-256 of the trace's text."),
  traceHash: z.string().regex(SHA256_PATTERN).optional().describe("That of its turns and tools."),
});

export type Reference = z.output<typeof referenceSchema>;

/** With the hash of the trace that it is about, which the dataset may no longer have. */
export type Resolved<Kind extends Reference> = Kind & { readonly traceHash: string };

export function referTo({ id, hash, traceHash }: Resolved<Reference>): Resolved<Reference> {
  return { id, hash, traceHash };
}

export function referToTrace(trace: Trace): Resolved<Reference> {
  return { id: trace.id, hash: computeTextHash(trace.turns), traceHash: hashTrace(trace) };
}

/** A trace as it is now. Without `hasOwnId`, its id may only count rows. */
export type Candidate = Resolved<Reference> & Partial<Pick<Item, "hasOwnId" | "formerHashes">>;

export class TraceFinder {
  private readonly items: ReadonlyMap<string, Candidate>;
  /** Null where different traces have the text. */
  private readonly byText = new Map<string, Candidate | null>();

  constructor(items: readonly Candidate[]) {
    this.items = new Map(items.map((item) => [item.id, item]));
    for (const item of items)
      for (const hash of listTextHashes(item)) {
        const known = this.byText.get(hash);
        if (known === undefined) this.byText.set(hash, item);
        else if (known?.traceHash !== item.traceHash) this.byText.set(hash, null);
      }
  }

  hasText({ hash }: Reference): boolean {
    return this.byText.has(hash);
  }

  /**
   * Where different traces have the text, the id has to tell them apart.
   * @param all The references that were written together with those that will be asked about.
   * @returns A function that gives a reference's trace, or undefined where it is gone or in doubt.
   */
  among(all: readonly Reference[]): (reference: Reference) => Candidate | undefined {
    const haveRowsMoved = all.some((one) => !one.traceHash && this.hasText(one) && !this.byId(one));
    return (reference) => {
      const [named, only] = [this.byId(reference), this.byText.get(reference.hash)];
      if (only) return named ?? only;
      return named?.hasOwnId || !haveRowsMoved ? named : undefined;
    };
  }

  /** Gives each reference of a review a `traceHash`. One that is in doubt gets a hash that no trace has. */
  resolver(all: readonly Reference[]): <Kind extends Reference>(reference: Kind) => Resolved<Kind> {
    const find = this.among(all);
    const known = new Map(all.flatMap(({ hash, id, traceHash }) => (traceHash ? [[hash + id, traceHash]] : [])));
    const areIdsNew = new Set(all.map(({ hash }) => hash)).size > 1 && !all.some((one) => this.byId(one));
    // A chat of another name may be what is left of two with one text, and not the one that was read.
    const isAnother = (item: Candidate, { id }: Reference) =>
      item.id !== id && item.hasOwnId && item.traceHash !== item.hash && !areIdsNew;
    return (reference) => {
      const { id, hash, traceHash } = reference;
      if (traceHash && traceHash !== hashOfNone(hash)) return { ...reference, traceHash };
      const item = find(reference);
      const found = item && !isAnother(item, reference) ? item.traceHash : undefined;
      // Of a trace that has been edited, a later reference may know what it was.
      const former = this.hasText(reference) ? undefined : known.get(hash + id);
      return { ...reference, traceHash: found ?? former ?? hashOfNone(hash) };
    };
  }

  private byId({ hash, id }: Reference): Candidate | undefined {
    const item = this.items.get(id);
    return item && listTextHashes(item).includes(hash) ? item : undefined;
  }
}

function listTextHashes({ hash, formerHashes = [] }: Candidate): string[] {
  return [hash, ...formerHashes];
}

function hashOfNone(textHash: string): string {
  return sha256(`no trace: ${textHash}`);
}
