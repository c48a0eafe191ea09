import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { URI } from "vscode-uri";
import { AuditGrew } from "../../src/protocol/audit";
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
  const { id, result } = await server.request("beginAudit", {
    files: paths.map((file) => URI.file(file).toString()),
    terms: AUDIT.terms,
  });
  expect(result.audit.datasets[1].termRate).toBeCloseTo(AUDIT.sets[1].figures.termRate, 9);

  const grown = [];
  server.connection.onProgress(AuditGrew, id, (audit) => grown.push(audit));
  await server.request("continueAudit", { id, isTextOnly: true });
  expect([server.sent("lensChanged"), listEngines(server.child.pid)]).toEqual([[], []]);
  await server.request("continueAudit", { id, isTextOnly: false });
  expect(grown.map(({ datasets }) => datasets.filter(({ isRead }) => isRead).length)).toEqual([0, 1, 2]);

  const file = path.join(folder, "audit.json");
  await server.request("exportAudit", { id, file, what: "json" });
  const { datasets, notes } = readJsonFile(file);
  expect(datasets[1]).toMatchObject(closeTo(AUDIT.sets[1].figures, 4));
  expect(notes.filter((note) => note.includes("1 of the rows in 1.jsonl"))).toHaveLength(1);

  await expect(server.request("exportAudit", { id, file: paths[0], what: "json" })).rejects.toThrow(
    "is never replaced",
  );
  expect(readFileSync(paths[0], "utf8")).toBe(AUDIT_FILES[0]);
});
