import { readFileSync } from "node:fs";
import path from "node:path";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { expect, test } from "vitest";
import { range } from "../../src/stats/summary";
import { Output } from "../../src/store/output";
import { TableWriter } from "../../src/store/table-writer";
import { scratchFolder } from "../support/files";

const ROWS = range(50_002);

async function write(name) {
  const file = path.join(scratchFolder(), name);
  const writer = new TableWriter<number>(await Output.claim(file, {}), [{ name: "n", type: "number", cell: (n) => n }]);
  await writer.append(ROWS);
  await writer.finish();
  writer.dispose();
  return file;
}

test("a table of several row groups has every row once, under one heading", async () => {
  const rows = await parquetReadObjects({ file: await asyncBufferFromFile(await write("t.parquet")) });
  expect(rows.map(({ n }) => n).join()).toBe(ROWS.join());
  expect(readFileSync(await write("t.csv"), "utf8")).toBe(`\uFEFF"n"\n${ROWS.join("\n")}\n`);
});
