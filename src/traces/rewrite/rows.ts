/** Writes rows again, where they cannot stay in their own file's layout. */
import { stringify } from "csv-stringify/sync";
import type { Fields } from "../fields";
import type { Rewriting } from "./rewriter";

type RowsWriter = (
  rows: AsyncIterable<Fields> | Iterable<Fields>,
  columns: readonly string[],
  write: Rewriting["write"],
) => Promise<void>;

const jsonLines: RowsWriter = async (rows, _, write) => {
  for await (const row of rows) write(`${JSON.stringify(row)}\n`);
};

const jsonList: RowsWriter = async (rows, _, write) => {
  let before = "[";
  for await (const row of rows) {
    write(`${before}\n${JSON.stringify(row)}`);
    before = ",";
  }
  write("\n]\n");
};

const table =
  (delimiter: string): RowsWriter =>
  async (rows, columns, write) => {
    const line = (cells: readonly unknown[]) =>
      stringify([cells], { delimiter, quoted_match: /[\r\n]/, cast: { boolean: String } });
    write(line(columns));
    for await (const row of rows) write(line(columns.map((name) => row[name])));
  };

export const ROWS_WRITERS: Partial<Record<string, RowsWriter>> = {
  ".jsonl": jsonLines,
  ".ndjson": jsonLines,
  ".json": jsonList,
  ".csv": table(","),
  ".tsv": table("\t"),
};
