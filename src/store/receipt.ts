/**
 * A receipt shows that a file is the unedited result of a command on certain files, and which rows went into it.
 * It is made of hashes, so it holds no text and no path.
 */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { hashFile, sha256 } from "./hash";
import { resolveLinks } from "./paths";

export interface Provenance {
  /** As it is typed, such as `probe train`. The editor's command of the same job goes by that name too. */
  readonly command: string;
  /** The files and folders that it was run on, and the names that stand for files, such as a model's id. */
  readonly sources: readonly string[];
  /** The traces or questions that went into the result. */
  readonly rows: Iterable<{ readonly id: string; readonly text: string }>;
}

/** A provenance in hashes. */
export interface Origin {
  readonly call: string;
  readonly rows: readonly { readonly id: string; readonly text: string }[];
}

export interface Receipt extends Origin {
  readonly digest: string;
}

const RECEIPT = /tracescope-receipt:(?<call>[0-9a-f]{16}):(?<digest>[0-9a-f]{64}):(?<rows>[\w-]*)/g;
const ROW_HASH_LENGTH = 6;
/** No result that carries its own receipt is larger, and a string cannot be much longer. */
const LARGEST_SEALED_BYTES = 500e6;

const hashRowPart = (text: string) => Buffer.from(sha256(text), "hex").toString("base64url").slice(0, ROW_HASH_LENGTH);

/** Sources count as seen from the file, so a project's folder can be moved or cloned. */
export function hashProvenance({ command, sources, rows }: Provenance, file: string): Origin {
  const folder = resolveLinks(path.dirname(path.resolve(file)));
  const names = sources.map((source) =>
    path.isAbsolute(source) || existsSync(source)
      ? path.relative(folder, resolveLinks(source)).replaceAll(path.sep, "/")
      : source,
  );
  return {
    call: sha256(JSON.stringify([command, [...new Set(names)].sort()])).slice(0, 16),
    rows: Array.from(rows, ({ id, text }) => ({ id: hashRowPart(id), text: hashRowPart(text) })),
  };
}

export function formatReceipt({ call, digest, rows }: Receipt): string {
  return `tracescope-receipt:${call}:${digest}:${rows.map(({ id, text }) => id + text).join("")}`;
}

/** The receipts anywhere in a file, in order, each with the text around it. */
async function readReceipts(file: string): Promise<{ receipt: Receipt; rest: () => string }[]> {
  const text = await readFile(file, "utf8").catch(() => "");
  return Array.from(text.matchAll(RECEIPT), ({ 0: whole, index, groups = {} }) => {
    const rows = Array.from({ length: groups.rows.length / (2 * ROW_HASH_LENGTH) }, (_, row) => {
      const part = (at: number) => groups.rows.slice(at * ROW_HASH_LENGTH, (at + 1) * ROW_HASH_LENGTH);
      return { id: part(2 * row), text: part(2 * row + 1) };
    });
    return {
      receipt: { call: groups.call, digest: groups.digest, rows },
      rest: () => text.slice(0, index) + text.slice(index + whole.length),
    };
  });
}

/** The receipt at the end of a file, if the rest of the file is as it was written. */
export async function findSealedReceipt(file: string, bytes: number): Promise<Receipt | undefined> {
  const last = bytes > LARGEST_SEALED_BYTES ? undefined : (await readReceipts(file)).at(-1);
  return last && sha256(last.rest()) === last.receipt.digest ? last.receipt : undefined;
}

async function readLedger(ledger: string): Promise<Receipt[]> {
  return (await readReceipts(ledger)).map(({ receipt }) => receipt);
}

/** The latest receipt in a ledger for a file with these very bytes. */
export async function findLedgerReceipt(file: string, ledger: string): Promise<Receipt | undefined> {
  const receipts = await readLedger(ledger);
  const digest = receipts.length > 0 && (await hashFile(file).catch(() => undefined));
  return receipts.findLast((receipt) => receipt.digest === digest);
}

/** A row is known by its text. One whose text was corrected is known by its id, where the data is otherwise the same. */
export function countLostRows(earlier: Origin, later: Origin): number {
  const [ids, texts] = [new Set(later.rows.map(({ id }) => id)), new Set(later.rows.map(({ text }) => text))];
  const changed = earlier.rows.filter(({ text }) => !texts.has(text));
  const lost = 2 * changed.length > earlier.rows.length ? changed : changed.filter(({ id }) => !ids.has(id));
  return Math.max(lost.length, earlier.rows.length - later.rows.length);
}
