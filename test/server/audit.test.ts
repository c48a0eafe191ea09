import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { PartialOutcome } from "../../src/protocol/operations";
import { AUDIT, AUDIT_FILES, closeTo } from "../support/audit";
import { readJsonFile, writeFile } from "../support/files";
import { listEngines } from "../support/lens";
import { startAsExtension } from "../support/server";

test("an audit starts without a model, grows set by set, and is exported as it stands", async () => {
  const server = await startAsExtension();
  const folder = server.settings.workspaceFolder;
  const paths = [AUDIT_FILES[0], `${AUDIT_FILES[1]}{broken\n`].map((rows, at) =>
    writeFile(`${at}.jsonl`, rows, folder),
  );
  const input = { reference: paths[0], files: [paths[1]], terms: AUDIT.terms };
  const { result } = await server.run("audit", { ...input, textOnly: true });
  expect(result.datasets[1].termRate).toBeCloseTo(AUDIT.sets[1].figures.termRate, 9);
  expect([server.sent("lensChanged"), listEngines(server.child.pid)]).toEqual([[], []]);

  const grown = [];
  server.connection.onProgress(PartialOutcome, "audit", (soFar) => grown.push(soFar.result));
  const outcome = await server.request("runOperation", { operation: "audit", input, partialToken: "audit" });
  expect(grown.map(({ overlaps }) => overlaps !== null)).toEqual([false, true, true, true]);
  expect(grown.map(({ datasets }) => datasets.filter(({ isRead }) => isRead).length)).toEqual([0, 0, 1, 2]);

  const csv = path.join(folder, "audit.csv");
  await server.request("exportResult", { outcome, file: csv, format: { table: "datasets" } });
  expect(readFileSync(csv, "utf8")).toMatch(/^"1\.jsonl",24,/m);

  const file = path.join(folder, "audit.json");
  await server.request("exportResult", { outcome, file, format: "json" });
  const { datasets, notes } = readJsonFile(file);
  expect(datasets[1]).toMatchObject(closeTo(AUDIT.sets[1].figures, 4));
  expect(notes.filter((note) => note.includes("1 of the rows in 1.jsonl"))).toHaveLength(1);

  await expect(server.request("exportResult", { outcome, file: paths[0], format: "json" })).rejects.toThrow(
    "is never replaced",
  );
  expect(readFileSync(paths[0], "utf8")).toBe(AUDIT_FILES[0]);
});
