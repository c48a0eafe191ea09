/** A file with a line for each feature, in order, so that git merges it. A change leaves every other line as it was typed. */
import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { WORKSPACE_FILE } from "../../lenses/workspace";
import { SHA256_PATTERN } from "../../store/hash";
import { InputError, getErrorMessage } from "../../store/errors";
import { readText, writeAtomically } from "../../store/files";
import { checked, parseLooseJson, versionSchema } from "../../store/json";
import { takeLock } from "../../store/lock";
import type { Problem } from "../../traces/index/batch";

const keyed = z.looseObject({
  version: versionSchema,
  sae: z.string().regex(SHA256_PATTERN, "it has to be the SAE's fingerprint"),
  feature: z.int().nonnegative(),
});
const text = z.string().trim().min(1);

const described = z.object({
  description: text,
  source: text,
  // Whatever else users have typed under these keys does not cost them the description.
  score: z.number().optional().catch(undefined),
  category: text.optional().catch(undefined),
});

export const NAMES = {
  file: "tracescope.names.jsonl",
  schema: keyed.extend({ name: text, note: z.string().optional() }),
};
export const IMPORTED = {
  file: "tracescope.descriptions.jsonl",
  schema: keyed.extend(described.shape),
};
/** `set` names the file whose passages were described. */
const generated = described.extend({ set: z.string().optional(), lockedSet: z.string().optional() });
export const GENERATED = {
  file: "tracescope.autointerp.jsonl",
  schema: keyed.extend({ ...generated.shape, earlier: z.array(generated).optional() }),
};

/** In the nearest folder at or above `start` that has any of Trace Scope's files, and else in `start`. */
export function keptFile(start: string, name: string): string {
  for (let folder = start; ; folder = path.dirname(folder)) {
    if ([WORKSPACE_FILE, NAMES.file, IMPORTED.file, GENERATED.file].some((file) => existsSync(path.join(folder, file))))
      return path.join(folder, name);
    if (folder === path.dirname(folder)) return path.join(start, name);
  }
}

type Keyed = z.output<typeof keyed>;

interface Line<Row> {
  readonly text: string;
  readonly row?: Row;
  readonly problem?: string;
}

async function readLines<Row extends Keyed>(file: string, schema: z.ZodType<Row>) {
  const whole = existsSync(file) ? await readText(file) : "";
  const lines = (whole.trim() ? whole.trimEnd().split(/\r\n?|\n/) : []).map((text): Line<Row> => {
    if (/^\s*(?:\/\/|#|$)/.test(text)) return { text };
    if (/^[<=>|]{7}/.test(text)) return { text, problem: "A merge has left this line. Keep the lines that you want." };
    try {
      return { text, row: checked(parseLooseJson(text), schema, "This line was not read") };
    } catch (error) {
      return { text, problem: error instanceof InputError ? error.message : `This line is ${getErrorMessage(error)}.` };
    }
  });
  return { lines, newline: whole.includes("\r\n") ? "\r\n" : "\n" };
}

/** The rows of one SAE, by feature. Of two for one feature, as a merge may leave them, the later counts. */
export async function readKept<Row extends Keyed>(
  file: string,
  schema: z.ZodType<Row>,
  sae: string,
): Promise<{ rows: Map<number, Row>; problems: Problem[] }> {
  const rows = new Map<number, Row>();
  const problems: Problem[] = [];
  try {
    (await readLines(file, schema)).lines.forEach(({ row, problem }, line) => {
      if (problem) problems.push({ file, line, severity: "error", message: problem });
      if (row?.sae !== sae) return;
      const message = `An earlier line is about feature ${row.feature} too. This one counts.`;
      if (rows.has(row.feature)) problems.push({ file, line, severity: "warning", message });
      rows.set(row.feature, row);
    });
  } catch (error) {
    problems.push({ file, severity: "error", message: getErrorMessage(error) });
  }
  return { rows, problems };
}

/** The keys to change in a row. A function is given the row as it is once the file is locked. */
export type Change<Row> = Partial<Row> | ((old: Row | undefined) => Partial<Row>);

/** @param changes By feature. Null removes its row. */
export async function changeKept<Row extends Keyed>(
  file: string,
  schema: z.ZodType<Row>,
  sae: string,
  changes: ReadonlyMap<number, Change<Row> | null>,
): Promise<void> {
  // Another window or command may be changing the file.
  const release = await takeLock(file);
  try {
    const { lines, newline } = await readLines(file, schema);
    const old = new Map(lines.flatMap(({ row }) => (row?.sae === sae ? [[row.feature, row] as const] : [])));
    const added = [...changes]
      .flatMap(([feature, change]) => {
        const row = old.get(feature);
        if (!change) return [];
        return [{ version: 1, sae, feature, ...row, ...(typeof change === "function" ? change(row) : change) }];
      })
      .sort((first, second) => second.feature - first.feature);
    const written: string[] = [];
    const addUpTo = (next?: Keyed) => {
      const isDue = (feature: number) => !next || (next.sae === sae ? feature <= next.feature : sae < next.sae);
      while (added.length > 0 && isDue(added[added.length - 1].feature)) written.push(JSON.stringify(added.pop()));
    };
    for (const { text, row } of lines) {
      if (row) addUpTo(row);
      if (row?.sae !== sae || !changes.has(row.feature)) written.push(text);
    }
    addUpTo();
    await writeAtomically(file, written.map((line) => line + newline).join(""));
  } finally {
    await release();
  }
}
