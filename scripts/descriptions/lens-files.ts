/** The bundled lens's notes and descriptions, and the firings that are kept between the steps. */
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { deserialize, serialize } from "node:v8";
import type * as z from "zod";
import type { TraceFirings } from "../../src/analysis/descriptions/firings";
import { changeKept, IMPORTED, readKept } from "../../src/analysis/descriptions/kept-file";
import type { FeatureNote } from "../../src/sae/descriptions/notes";
import { openSae } from "../../src/sae/open-sae";
import { installPath } from "../../src/store/paths";

type DescriptionRow = z.output<typeof IMPORTED.schema>;

const LENS = installPath("media", "lens");
const DESCRIPTIONS = path.join(LENS, IMPORTED.file);

const loadSae = async () => (await openSae(LENS, { approve: () => Promise.resolve() })).load();

export async function readNotes(): Promise<FeatureNote[]> {
  return (await loadSae()).featureNotes;
}

export function writeNotes(notes: readonly FeatureNote[]): Promise<void> {
  return writeFile(
    path.join(LENS, "features.json"),
    `[\n${notes.map((note) => JSON.stringify(note)).join(",\n")}\n]\n`,
  );
}

export async function readDescriptionRows(): Promise<Map<number, DescriptionRow>> {
  return (await readKept(DESCRIPTIONS, IMPORTED.schema, (await loadSae()).sae.fingerprint)).rows;
}

export async function changeDescriptionRows(changes: ReadonlyMap<number, Partial<DescriptionRow>>): Promise<void> {
  await changeKept(DESCRIPTIONS, IMPORTED.schema, (await loadSae()).sae.fingerprint, changes);
}

export async function readFirings(work: string): Promise<TraceFirings[]> {
  return deserialize(await readFile(path.join(work, "firings.bin"))) as TraceFirings[];
}

export async function writeFirings(work: string, traces: readonly TraceFirings[]): Promise<void> {
  await mkdir(work, { recursive: true });
  await writeFile(path.join(work, "firings.bin"), serialize(traces));
}
