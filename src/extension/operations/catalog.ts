/** The operations, as the build has described them from their specs. */
import { readFileSync } from "node:fs";
import path from "node:path";
import { CATALOG_FILE, type CatalogEntry } from "../../protocol/operations";

export const CATALOG = JSON.parse(
  readFileSync(path.join(__dirname, "..", "..", CATALOG_FILE), "utf8"),
) as CatalogEntry[];

export function findOperation(name: string): CatalogEntry {
  const entry = CATALOG.find((candidate) => candidate.name === name);
  if (!entry) throw new Error(`This version of Trace Scope has no operation called "${name}".`);
  return entry;
}
