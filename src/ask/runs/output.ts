/** The trace file that a run writes. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../store/errors";
import { jsonIn } from "../../store/json";
import { locateLedger, Output, type OutputRule } from "../../store/output";
import { isFields } from "../../traces/fields";
import { FOLD_GROUP } from "../../traces/trace";
import { getJournalPath } from "./journal";

export interface RunOutput {
  readonly file: string;
  readonly write: (rows: readonly object[]) => Promise<void>;
}

/** These follow from the other rows, or say why an answer is missing, so a later run may give them otherwise. */
const PASSING_FIELDS = [FOLD_GROUP, "problem"];

/** JSON Lines have no room for a receipt, so this machine keeps it. */
export async function claimRunOutput(
  file: string,
  given: OutputRule,
  journal = getJournalPath(file),
): Promise<RunOutput> {
  if (path.extname(file) !== ".jsonl")
    throw new UsageError(`${file} would hold JSON Lines, so its name has to end in .jsonl.`);
  const ledger = locateLedger(file);
  const rule = { ...given, ledger };
  if (existsSync(ledger) || !existsSync(journal)) {
    const output = await Output.claim(file, rule);
    return { file, write: (rows) => output.write(formatRows(rows)) };
  }
  // The run began on another machine or in another folder. Its new rows will show whether the old ones are lost.
  await Output.claim(file, { ...rule, isOwn: () => Promise.resolve(true) });
  return {
    file,
    async write(rows) {
      const output = await Output.claim(file, { ...rule, isOwn: () => isRepeatedIn(rows, file) });
      await output.write(formatRows(rows));
    },
  };
}

export function formatRows(rows: readonly object[]): Buffer {
  return Buffer.concat(rows.map((row) => Buffer.from(`${JSON.stringify(row)}\n`)));
}

/** Whether the rows say all that the file does. */
async function isRepeatedIn(rows: readonly object[], file: string): Promise<boolean> {
  const written = rows.map((row) => jsonIn(JSON.stringify(row))).filter(isFields);
  const byId = new Map(written.map((row) => [row.id, row]));
  const lines = (await readFile(file, "utf8").catch(() => "")).trim().split("\n");
  return lines.map(jsonIn).every((old) => {
    if (!isFields(old)) return false;
    const row = byId.get(old.id);
    const isKept = ([field, value]: [string, unknown]) =>
      value === null || PASSING_FIELDS.includes(field) || isDeepStrictEqual(value, row?.[field]);
    return row !== undefined && Object.entries(old).every(isKept);
  });
}
